Texture2D flat;
Texture2DArray layers;
TextureCube cube;
Texture3D volume;
SamplerState smooth;
SamplerComparisonState shadow;
void main(float3 uv : UV, nointerpolation float level : LEVEL, out float4 slopes : SV_Target0,
          out float4 colour : SV_Target1, out float4 size : SV_Target2) {
    slopes = float4(fwidth(uv.x * uv.y), ddy_fine(uv.x * uv.z) + ddx(level), QuadReadAcrossDiagonal(uv.y),
                    flat.CalculateLevelOfDetailUnclamped(smooth, uv.xy));
    colour = flat.Sample(smooth, uv.xy, int2(1, -2)) + layers.SampleBias(smooth, uv, 1) +
             cube.SampleLevel(smooth, uv, level) + volume.SampleGrad(smooth, uv, 0.1, 0.2) +
             flat.SampleCmp(shadow, uv.xy, uv.z) + flat.GatherCmp(shadow, uv.xy, 0.4) +
             layers.Load(int4(1, 2, 3, 0), int2(1, 0));
    layers.GetDimensions(1, size.x, size.y, size.z, size.w);
}
