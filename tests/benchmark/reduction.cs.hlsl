// A sum over 256 threads, for timing the interpreter on a whole workgroup.
StructuredBuffer<float> values : register(t0);
RWStructuredBuffer<float> shares : register(u1);
groupshared float sums[256];

[numthreads(256, 1, 1)]
void main(uint3 thread : SV_DispatchThreadID, uint index : SV_GroupIndex)
{
    float own = values[thread.x];
    sums[index] = own;
    GroupMemoryBarrierWithGroupSync();
    for (uint reach = 128; reach > 0; reach /= 2)
    {
        if (index < reach)
            sums[index] += sums[index + reach];
        GroupMemoryBarrierWithGroupSync();
    }
    float total = sums[0];
    shares[thread.x] = own / total + WaveActiveMax(own);
}
