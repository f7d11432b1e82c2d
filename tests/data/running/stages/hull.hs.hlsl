struct Factors { float edges[4] : SV_TessFactor; float inside[2] : SV_InsideTessFactor; };
struct Point { float4 at : AT0; float2 uv : UV0; };
Factors factors(InputPatch<Point, 4> given, const OutputPatch<Point, 2> made) {
    Factors f = {given[3].at, made[1].uv};
    return f;
}
[domain("quad")] [partitioning("integer")] [outputtopology("triangle_cw")] [outputcontrolpoints(2)]
[patchconstantfunc("factors")]
Point main(InputPatch<Point, 4> given, uint i : SV_OutputControlPointID) { return given[i + 1]; }
