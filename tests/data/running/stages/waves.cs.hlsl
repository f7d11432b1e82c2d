RWStructuredBuffer<uint4> results;
RWTexture2D<uint> peaks;
groupshared uint tile[64];
[numthreads(8, 8, 1)] void main(uint i : SV_GroupIndex) {
    tile[i] = i * 3;
    GroupMemoryBarrierWithGroupSync();
    uint before;
    InterlockedMax(peaks[uint2(1, 2)], tile[63 - i], before);
    int centred = int(i) - 9;
    if (i % 3 != 1) {
        uint4 same = WaveMatch(i / 4);
        results[4 * i] = WaveActiveBallot(i & 1) + same;
        results[4 * i + 1] = uint4(WaveActiveMin(centred), WaveActiveMin(uint(centred)), WavePrefixSum(i), before);
        results[4 * i + 2] = uint4(WavePrefixCountBits(i > 0), WaveMultiPrefixSum(i, same), WaveActiveAllEqual(uint2(i, 1)));
    }
    for (uint turn = 0; turn < 4; ++turn)
        if (WaveReadLaneFirst(i % 4) == i % 4) {
            results[4 * i + 3].x = WaveActiveSum(1);
            break;
        }
}
