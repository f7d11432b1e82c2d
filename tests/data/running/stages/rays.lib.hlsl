RaytracingAccelerationStructure scene;
RWStructuredBuffer<float4> results;
struct Seen { float3 colour; uint skipped; };
[shader("raygeneration")] void main() {
    RayDesc ray = {float3(0, 0, 0), 0, float3(0, 0.6, 0.8), 1000};
    Seen seen = (Seen)0;
    TraceRay(scene, RAY_FLAG_FORCE_NON_OPAQUE, 255, 0, 1, 0, ray, seen);
    CallShader(0, seen);
    results[2 * DispatchRaysIndex().x] = float4(seen.colour, seen.skipped);
    RayQuery<RAY_FLAG_FORCE_NON_OPAQUE> query;
    query.TraceRayInline(scene, 0, 255, ray);
    while (query.Proceed())
        query.CommitNonOpaqueTriangleHit();
    results[2 * DispatchRaysIndex().x + 1] =
        float4(query.CommittedRayT(), query.CommittedTriangleBarycentrics().y, query.CommittedObjectToWorld4x3()[3].yz);
}
[shader("anyhit")] void filter(inout Seen seen, BuiltInTriangleIntersectionAttributes hit) {
    if (++seen.skipped == 1)
        IgnoreHit();
}
[shader("closesthit")] void shade(inout Seen seen, BuiltInTriangleIntersectionAttributes hit) {
    seen.colour = hit.barycentrics.xyy + ObjectToWorld3x4()[1].yzw + WorldRayDirection() * RayTCurrent();
}
[shader("miss")] void sky(inout Seen seen) { seen.colour = 0.25; }
[shader("callable")] void expose(inout Seen seen) { seen.colour *= 2; }
