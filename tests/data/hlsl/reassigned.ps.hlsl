// Variables that change several times, in a function that is called twice.
struct Hit { float depth; float glow; float weight; };
cbuffer March : register(b0) { float reach; int steps; };

Hit advance(Hit hit, float stride)
{
    float gain = stride * 0.5;
    hit.depth += gain * reach;
    gain = gain * hit.depth + 1.0;
    hit.glow = hit.glow * gain + hit.depth;
    gain -= hit.glow * 0.25;
    hit.weight *= gain + stride;
    return hit;
}

float4 main(float2 uv : TEXCOORD0) : SV_Target
{
    Hit hit = { uv.x, uv.y, uv.x + uv.y };
    float total = hit.depth * reach;
    hit = advance(hit, uv.x);
    total += hit.glow * hit.weight;
    hit = advance(hit, total);
    for (int step = 0; step < steps; ++step)
    {
        total = total * 0.5 + hit.depth;
        hit.glow += total * uv.y;
    }
    float fade = total - hit.glow;
    return float4(hit.depth, hit.glow, hit.weight, fade * total);
}
