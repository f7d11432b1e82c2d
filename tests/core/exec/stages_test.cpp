// The stages beyond vertex, pixel and compute, and the pointers and products of newer SPIR-V.
#include "tests/support/stepping.h"

namespace passlens::test {
namespace {

using namespace testing;
using stepper::Debuggee;
using stepper::Debugger;

TEST(Stages, AGeometryShaderListsEachVertexThatItEmits) {
    const auto shader = bothEndsOf("strip.geom", R"(layout(lines) in;
layout(line_strip, max_vertices = 2) out;
layout(location = 0) in float given[];
layout(location = 0) out float taken;
void main() {
    for (int n = 0; n < 2; ++n) { taken = given[1 - n]; EmitVertex(); }
    EndPrimitive();
})");
    EXPECT_THAT(outputsOf(shader, inputsOf({{"given[0]", "3"}, {"given[1]", "4"}})),
                ElementsAre(Pair("vertex[0].taken", "4.0"), Pair("vertex[1].endsStrip", "true"),
                            Pair("vertex[1].taken", "3.0")));
}

TEST(Stages, AControlPointReadsTheOthersAfterABarrier) {
    const auto shader = bothEndsOf("patch.tesc", R"(layout(vertices = 3) out;
layout(location = 0) out float weight[];
void main() {
    weight[gl_InvocationID] = gl_InvocationID + 1;
    barrier();
    if (gl_InvocationID == 1) gl_TessLevelInner[0] = weight[0] + weight[1] + weight[2];
})");
    EXPECT_THAT(outputsOf(shader, inputsOf({{"gl_InvocationID", "1"}})),
                ElementsAre(Pair("gl_TessLevelInner[0]", "6.0"), Pair("weight[1]", "2.0")));
}

TEST(Stages, TaskAndMeshShadersGiveTheirCountsAndPayload) {
    constexpr std::string_view kHead = R"(#extension GL_EXT_mesh_shader : require
layout(local_size_x = 4) in;
struct Payload { uint picks[4]; };
taskPayloadSharedEXT Payload payload;
)";
    const auto task = bothEndsOf("cull.task", concat(kHead, R"(shared uint kept;
void main() {
    kept = 0;
    barrier();
    if (gl_LocalInvocationIndex != 1) payload.picks[atomicAdd(kept, 1)] = gl_LocalInvocationIndex;
    barrier();
    EmitMeshTasksEXT(kept, 1, 1);
})"));
    EXPECT_THAT(outputsOf(task, inputsOf({{"gl_LocalInvocationIndex", "3"}})),
                IsSupersetOf({Pair("meshGroups.x", "3"), Pair("payload.picks[2]", "3")}));
    const auto mesh = bothEndsOf("draw.mesh", concat(kHead, R"(layout(points, max_vertices = 4, max_primitives = 4) out;
void main() {
    SetMeshOutputsEXT(4, 2);
    gl_PrimitivePointIndicesEXT[gl_LocalInvocationIndex] = payload.picks[1];
})"));
    EXPECT_THAT(outputsOf(mesh, inputsOf({{"gl_LocalInvocationIndex", "1"}, {"payload.picks[1]", "3"}})),
                ElementsAre(Pair("gl_PrimitivePointIndicesEXT[1]", "3"), Pair("primitiveCount", "2"),
                            Pair("vertexCount", "4")));
}

TEST(DeviceAddresses, AreNamedAfterTheirPointersAndMayAlias) {
    const auto shader = bothEndsOf("list.comp", R"(#extension GL_EXT_buffer_reference : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
layout(buffer_reference) buffer Node;
layout(buffer_reference, std430) buffer Node { Node next; uint value; uint sum; };
layout(buffer_reference, std430) buffer Word { uint word; };
layout(push_constant) uniform Push { Node head; } push;
void main() {
    Word(uint64_t(push.head) + 8).word += 100;
    push.head.sum = push.head.value + push.head.next.value;
})");
    stepper::Inputs inputs = inputsOf({{"push.head.value", "5"}, {"push.head.next.value", "20"}});
    EXPECT_THAT(inputs.strangersTo(*shader[0].executable), IsEmpty());
    EXPECT_THAT(outputsOf(shader, inputs), ElementsAre(Pair("push.head.sum", "125"), Pair("push.head.value", "105")));
    inputs.set("push.head.next", "0");
    EXPECT_THAT(describe(Debuggee(shader[0], inputs, Debugger::Exact).ending()), HasSubstr("null pointer"));
}

TEST(DescriptorHeap, GivesBuffersAndTexturesByTheirIndex) {
    const auto shader = bothEndsOf("heap.frag", R"(#extension GL_EXT_descriptor_heap : require
#extension GL_EXT_nonuniform_qualifier : require
layout(descriptor_heap) uniform texture2D images[];
layout(descriptor_heap) uniform sampler samplers[];
layout(descriptor_heap) buffer Table { uint image; float scale; } tables[];
layout(location = 0) out float o;
void main() {
    o = texture(sampler2D(images[tables[2].image], samplers[0]), vec2(0.5)).y * tables[2].scale;
})");
    const stepper::Inputs inputs =
        inputsOf({{"resource_heap[2].image", "7"}, {"resource_heap[2].scale", "4"}, {"resource_heap[7].y", "0.5"}});
    EXPECT_THAT(inputs.strangersTo(*shader[0].executable), IsEmpty());
    EXPECT_THAT(outputsOf(shader, inputs), ElementsAre(Pair("o", "2.0")));
}

TEST(IntegerDotProducts, ExtendEachSideByItsSignAndSaturate) {
    const auto shader = bothEndsOf("dot.comp", R"(#extension GL_EXT_integer_dot_product : require
layout(binding = 0) buffer Data { uint a; uint b; int o[4]; };
void main() {
    o[0] = int(dotPacked4x8EXT(a, b));
    o[1] = dotPacked4x8EXT(int(a), int(b));
    o[2] = dotPacked4x8EXT(int(a), b);
    o[3] = dotPacked4x8AccSatEXT(int(a), int(b), 2147483640);
})");
    EXPECT_THAT(
        outputsOf(shader, inputsOf({{"a", "0x000003ff"}, {"b", "0x000004fe"}})),
        ElementsAre(Pair("o[0]", "64782"), Pair("o[1]", "14"), Pair("o[2]", "-242"), Pair("o[3]", "2147483647")));
}

TEST(CooperativeMatrices, MultiplyAndMarkWhatGoesByLane) {
    const auto shader = bothEndsOf("product.comp", R"(#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { float a[4]; float o[4]; uint own; };
#define MATRIX(use) coopmat<float, gl_ScopeSubgroup, 2, 2, use>
void main() {
    MATRIX(gl_MatrixUseA) left;
    MATRIX(gl_MatrixUseB) right;
    coopMatLoad(left, a, 0, 2, gl_CooperativeMatrixLayoutRowMajor);
    coopMatLoad(right, a, 0, 2, gl_CooperativeMatrixLayoutColumnMajor);
    coopMatStore(coopMatMulAdd(left, right, MATRIX(gl_MatrixUseAccumulator)(0.5)), o, 0, 2, gl_CooperativeMatrixLayoutRowMajor);
    own = left.length();
})");
    EXPECT_THAT(outputsOf(shader, inputsOf({{"a[0]", "1"}, {"a[1]", "2"}, {"a[2]", "3"}, {"a[3]", "4"}})),
                ElementsAre(Pair("o[0]", "5.5"), Pair("o[1]", "11.5"), Pair("o[2]", "11.5"), Pair("o[3]", "25.5"),
                            Pair("own", EndsWith("(not modelled)"))));
}

TEST(SourceNames, GlslHasItsOwnTypes) {
    const auto shader = bothEndsOf(
        "types.frag", "layout(location = 0) out vec4 o;\nvoid main() { uvec2 a = uvec2(1); mat2x3 b = mat2x3(1); "
                      "dmat2 c[3]; c[0] = dmat2(1); o = vec4(a.x + b[0].x + c[0][0].x); }");
    const Snapshot& snapshot = shader[0].stage->snapshot;
    std::vector<std::string> names;
    for (const Variable& variable : snapshot.variables)
        names.push_back(typeNameIn(snapshot.provenance.language, snapshot.types, variable.type));
    EXPECT_THAT(names, IsSupersetOf({"uvec2", "mat2x3", "dmat2[3]", "vec4"}));
}

} // namespace
} // namespace passlens::test
