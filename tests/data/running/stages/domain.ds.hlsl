struct Factors { float edges[4] : SV_TessFactor; float inside[2] : SV_InsideTessFactor; };
struct Point { float4 at : AT0; float2 uv : UV0; };
[domain("quad")] float4 main(Factors f, float2 place : SV_DomainLocation, const OutputPatch<Point, 2> patch) : SV_Position {
    return lerp(patch[0].at, patch[1].at, place.y) * f.inside[1];
}
