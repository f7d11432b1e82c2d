struct Work { uint first[2]; float2 shift; };
groupshared Work work;
[numthreads(2, 1, 1)] void main(uint i : SV_GroupIndex) {
    work.first[i] = i + 5;
    work.shift[i] = i;
    DispatchMesh(1, 2, 3, work);
}
