struct Bone { float4x4 m; float3x4 t; float w; };
StructuredBuffer<Bone> bones : register(t0);
RWStructuredBuffer<float> o : register(u1);
[numthreads(1,1,1)] void main() { o[0] = bones[1].m[0][3]; o[1] = bones[1].t[2][1]; o[2] = bones[1].w; }
