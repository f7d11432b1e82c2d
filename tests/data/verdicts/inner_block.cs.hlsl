RWStructuredBuffer<int> data;
int blend(int base, int step) {
    int sum = base;
    for (int turn = 0; turn < step; ++turn) {
        data[turn + 4] = sum;
        sum += base * 2;
    }
    return sum;
}
[numthreads(1, 1, 1)] void main() {
    data[2] = blend(data[0], data[1] + 1) + blend(data[3], data[1]);
}
