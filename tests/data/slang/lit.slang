import light_model;

RWStructuredBuffer<float> results;

[shader("compute")]
[numthreads(4, 1, 1)]
void shade(uint3 id : SV_DispatchThreadID)
{
    Light light = { results[id.x], STRENGTH };
    float near = light.falloff(1.0);
    float far = light.falloff(4.0);
    results[id.x] = near + far;
}
