struct Light { float3 dir; int kind; float3x2 tall; row_major float2x3 wide; bool on; };
cbuffer Camera { float4x4 view; float gains[4]; Light lamps[4]; min16float dim; float2x2 turns[2]; };
struct Spark { float2 at; uint age; };
ConstantBuffer<Spark> seeds[4];
StructuredBuffer<Light> lights;
AppendStructuredBuffer<Spark> born;
ConsumeStructuredBuffer<Spark> dead;
RWByteAddressBuffer words;
Texture2D<float4> map;
RWTexture2D<float2> target;
RWBuffer<uint> counts;
SamplerState smooth;
static float scale = gains[1] * 2;
struct In { float2 uv[2] : TEXCOORD1; uint id : ID; float2x3 own : OWN; bool front : SV_IsFrontFace; };
float4 fetch(Texture2D<float4> from, float2 uv, out float one) { one = 1; return from.Sample(smooth, uv, int2(1, 0)); }
float main(In i, row_major float2x2 twist : TWIST, out float4 colours[2] : SV_Target0) : SV_Depth {
    float one, sine, cosine;
    float4 c = fetch(map, i.uv[1], one) + map.GatherGreen(smooth, i.uv[0]) + map.mips[1][uint2(1, 2)];
    float3x2 tall = lamps[i.id].tall;
    tall[1] = lights[i.id].tall[2];
    tall._21_32 += c.xy;
    float2x3 wide = transpose(tall) * scale + lamps[0].wide + i.own;
    Spark spark = dead.Consume();
    spark.at += mul(wide, lights.Load(1).dir) + seeds[i.id].at + dim + mul(c.xy, twist - turns[1]);
    born.Append(spark);
    words.Store<Spark>(16, spark);
    uint width, height;
    map.GetDimensions(width, height);
    InterlockedAdd(counts[1], words.Load2(4).y, height);
    target[uint2(width, height)] = refract(c.xy, spark.at, gains[i.id]);
    sincos(one, sine, cosine);
    colours[0] = mul(view, c);
    colours[1] = lit(sine, cosine, 3) + (i.front && lamps[1].on ? frexp(c, c) : modf(c * 3, c)) + c;
    return determinant(view) + any(twist > 0.5);
}
