struct Work { uint first[2]; float2 shift; };
struct Vertex { float4 at : SV_Position; };
struct Face { bool hidden : SV_CullPrimitive; };
[numthreads(3, 1, 1)] [outputtopology("triangle")]
void main(uint i : SV_GroupIndex, in payload Work work, out vertices Vertex corners[3], out indices uint3 indices[3],
          out primitives Face faces[3]) {
    SetMeshOutputCounts(3, 3);
    corners[i].at = work.shift.xyxy * i;
    indices[i] = uint3(i, 1, work.first[1]);
    faces[i].hidden = i > 1;
}
