struct Corner { float4 at : AT; float2 uv[2] : UV; };
struct Out { float4 at : SV_Position; uint copy : COPY0; };
void add(inout TriangleStream<Out> strip, float4 at, uint copy) { Out o = {at, copy}; strip.Append(o); }
[maxvertexcount(3)] [instance(2)]
void main(triangle Corner corners[3], uint copy : SV_GSInstanceID, inout TriangleStream<Out> strip) {
    for (int i = 0; i < 3; ++i)
        add(strip, corners[i].at + corners[2 - i].uv[copy & 1].y, copy);
    strip.RestartStrip();
}
