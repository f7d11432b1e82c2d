// DXIL's operations on other invocations and on each kind of shader's inputs and outputs.
#include "tests/core/exec/dxil_runs.h"

namespace passlens::test {
namespace {

using namespace testing;

/// (id, semantic, type, kind, indexes, interpolation, rows, columns), of one float or unsigned number in each row.
std::string element(std::string_view semantic, int rows = 1, int interpolation = 0) {
    return concat("!{i32 0, !\"", semantic, "\", i8 5, i8 0, !{i32 0}, i8 ", interpolation, ", i32 ", rows, ", i8 1}");
}

struct Dxil {
    std::string model = "cs";
    std::string tags = "i32 4, !{i32 8, i32 1, i32 1}";
    std::string body;
    std::string declarations;
    std::string inputs = element("A");
    std::string outputs = element("R", 8);
    std::string patchOrPrimitive = element("P", 2);
    std::string entries; ///< Besides main.

    /// It has a texture array, an acceleration structure and a buffer of words. One declaration serves every dx.op.
    [[nodiscard]] std::string text() const {
        return concat(R"(target datalayout = "e-p:32:32-i1:32-i16:32-f16:32"
target triple = "dxil-ms-dx"
%dx.types.Handle = type { i8* }
declare void @dx.op.any()
)",
                      declarations, R"(
define void @main() {
%layers = call %dx.types.Handle @dx.op.any(i32 57, i8 0, i32 0, i32 0, i1 false)
%scene = call %dx.types.Handle @dx.op.any(i32 57, i8 0, i32 1, i32 1, i1 false)
%words = call %dx.types.Handle @dx.op.any(i32 57, i8 1, i32 0, i32 0, i1 false)
)",
                      body, "\nret void\n}\n!dx.shaderModel = !{!1}\n!1 = !{!\"", model, "\"}\n!dx.entryPoints = !{!2",
                      entries.empty() ? "" : ", !4, !5", "}\n", entries, "\n!2 = !{ptr @main, !\"main\", !{!{", inputs,
                      "}, !{", outputs, "}, !{", patchOrPrimitive, "}}, null, !{", tags, R"(}}
!dx.resources = !{!3}
!3 = !{!{!{i32 0, ptr undef, !"layers", i32 0, i32 0, i32 1, i32 7}, !{i32 1, ptr undef, !"scene", i32 0, i32 1, i32 1, i32 16}}, !{!{i32 0, ptr undef, !"words", i32 0, i32 0, i32 1, i32 11}}, null, null})");
    }
};

/// Stores each value, given with its type, in a row of the output.
std::string shown(const std::vector<std::string>& values) {
    std::string text;
    for (std::size_t row = 0; row < values.size(); ++row)
        text += concat("\ncall void @dx.op.any(i32 5, i32 0, i32 ", row, ", i8 0, ", values[row], ')');
    return text;
}

std::vector<std::string> rowsOf(const Dxil& shader, const stepper::Inputs& inputs) {
    std::vector<std::string> rows;
    for (const auto& [name, value] : outputsOf(executableOfIr(shader.text(), "main"), inputs))
        if (name.starts_with("R0"))
            rows.push_back(value);
    return rows;
}

/// What the last of eight threads gets from an operation on `%i` or `%odd`, which thread 2 does not run.
std::string inWave(const std::string& type, const std::string& arguments, const std::string& tags = Dxil{}.tags) {
    const bool isMask = type.starts_with('{');
    const Dxil shader{
        .tags = tags,
        .body = concat(R"(%i = call i32 @dx.op.any(i32 96)
%centred = sub i32 %i, 3
%odd = trunc i32 %i to i1
%skips = icmp eq i32 %i, 2
br i1 %skips, label %end, label %active
active:
%r = call )",
                       type, " @dx.op.any(", arguments, ")\n",
                       isMask ? concat("%word = extractvalue ", type, " %r, 0")
                              : concat("%word = ", type == "i1" ? "zext " : "bitcast ", type, " %r to i32"),
                       "\n%last = icmp eq i32 %i, 7\nbr i1 %last, label %show, label %end\nshow:", shown({"i32 %word"}),
                       "\nbr label %end\nend:")};
    return join(rowsOf(shader, inputsOf({{"SV_GROUPINDEX", "7"}})), ", ");
}

TEST(DxilWaves, CombineTheActiveLanes) {
    const std::string mask = "{ i32, i32, i32, i32 }";
    EXPECT_EQ(inWave("i32", "i32 119, i32 %i, i8 0, i8 1"), "26");               // WaveActiveOp, a sum
    EXPECT_EQ(inWave("i32", "i32 119, i32 %centred, i8 3, i8 0"), "4");          // The signed maximum
    EXPECT_EQ(inWave("i32", "i32 119, i32 %centred, i8 3, i8 1"), "4294967294"); // The unsigned one
    EXPECT_EQ(inWave("i32", "i32 120, i32 %i, i8 2"), "2");                      // WaveActiveBit, exclusive or
    EXPECT_EQ(inWave("i32", "i32 121, i32 %i, i8 0, i8 1"), "19");               // WavePrefixOp
    EXPECT_EQ(inWave("i32", "i32 135, i1 %odd"), "4");                           // WaveAllBitCount
    EXPECT_EQ(inWave("i32", "i32 136, i1 %odd"), "3");                           // WavePrefixBitCount
    EXPECT_EQ(inWave(mask, "i32 116, i1 true"), "251");                          // WaveActiveBallot
    EXPECT_EQ(inWave(mask, "i32 165, i1 %odd"), "170");                          // WaveMatch
    EXPECT_EQ(inWave("i32", "i32 166, i32 %i, i32 170, i32 0, i32 0, i32 0, i8 4, i8 1"), "15"); // WaveMultiPrefixOp
    EXPECT_EQ(inWave("i32", "i32 167, i1 true, i32 204, i32 0, i32 0, i32 0"), "2");      // WaveMultiPrefixBitCount
    EXPECT_EQ(inWave("i32", "i32 117, i32 %centred, i32 5"), "2");                        // WaveReadLaneAt
    EXPECT_EQ(inWave("i1", "i32 113, i1 %odd") + inWave("i1", "i32 114, i1 %odd"), "10"); // Any, and all
    EXPECT_EQ(inWave("i32", "i32 123, i32 %i, i8 1"), "5");                               // QuadOp, across y
}

TEST(DxilWaves, HaveTheSizeThatTheShaderAsksFor) {
    EXPECT_EQ(inWave("i32", "i32 119, i32 %i, i8 0, i8 1", Dxil{}.tags + ", i32 11, !{i32 4}"), "22");
    EXPECT_EQ(inWave("i32", "i32 112", Dxil{}.tags + ", i32 23, !{i32 4, i32 16, i32 0}"), "16");
    EXPECT_EQ(inWave("i32", "i32 112", Dxil{}.tags + ", i32 23, !{i32 4, i32 64, i32 8}"), "8");
}

TEST(DxilWorkgroup, SharesMemoryAcrossABarrier) {
    const Dxil shader{.body = R"(%i = call i32 @dx.op.any(i32 96)
store i32 0, ptr addrspace(3) @sum
call void @dx.op.any(i32 80, i32 9)
%before = atomicrmw add ptr addrspace(3) @sum, i32 %i seq_cst
%count = call i32 @dx.op.any(i32 78, %dx.types.Handle %words, i32 0, i32 0, i32 undef, i32 undef, i32 1)
call void @dx.op.any(i32 80, i32 9)
%sum = load i32, ptr addrspace(3) @sum
%mine = icmp eq i32 %i, 3
br i1 %mine, label %show, label %end
show:)" + shown({"i32 %sum", "i32 %before", "i32 %count"}) +
                              "\nbr label %end\nend:",
                      .declarations = "@sum = external addrspace(3) global i32"};
    EXPECT_THAT(rowsOf(shader, inputsOf({{"SV_GROUPINDEX", "3"}, {"words[0]", "10"}})), ElementsAre("28", "3", "13"));
}

TEST(DxilBuffers, RoundAnOffsetDownToAWord) {
    const Dxil shader{
        .model = "vs",
        .tags = "",
        .body =
            "%all = call { i32, i32, i32, i32, i32 } @dx.op.any(i32 68, %dx.types.Handle %words, i32 7, i32 undef)\n"
            "%first = extractvalue { i32, i32, i32, i32, i32 } %all, 0" +
            shown({"i32 %first"})};
    EXPECT_THAT(rowsOf(shader, inputsOf({{"words[1]", "10"}})), ElementsAre("10"));
}

TEST(DxilPixel, TakesDerivativesFromItsQuadUnlessTheInputIsConstant) {
    Dxil shader{.model = "ps",
                .tags = "",
                .body = R"(%a = call float @dx.op.any(i32 4, i32 0, i32 0, i8 0, i32 undef)
%x = call float @dx.op.any(i32 83, float %a)
%y = call float @dx.op.any(i32 86, float %a)
%moved = call float @dx.op.any(i32 87, i32 0, i32 0, i8 0, i32 4, i32 8))" +
                        shown({"float %x", "float %y", "float %moved"})};
    const stepper::Inputs inputs = inputsOf({{"A0", "1"}, {"ddx.A0", "0.5"}, {"ddy.A0", "2"}});
    EXPECT_THAT(rowsOf(shader, inputs), ElementsAre("0.5", "2.0", "0.125"));
    shader.inputs = element("A", 1, 1);
    EXPECT_THAT(rowsOf(shader, inputs), ElementsAre("0.0", "0.0", "1.0"));
}

TEST(DxilPixel, GoesOnAsAHelperOnceItIsDiscarded) {
    const Dxil shader{.model = "ps",
                      .tags = "",
                      .body = R"(%a = call float @dx.op.any(i32 4, i32 0, i32 0, i8 0, i32 undef)
%other = fcmp one float %a, 1.0
call void @dx.op.any(i32 82, i1 %other)
%helps = call i1 @dx.op.any(i32 221)
%own = zext i1 %helps to i32
%beside = call i32 @dx.op.any(i32 123, i32 %own, i8 0))" +
                              shown({"i32 %own", "i32 %beside"})};
    EXPECT_THAT(rowsOf(shader, inputsOf({{"A0", "1"}})), ElementsAre("0", "1"));
}

TEST(DxilImages, HaveLayersLevelsAndOffsets) {
    const std::string texel = "{ float, float, float, float, i32 }";
    const Dxil shader{
        .model = "vs",
        .tags = "",
        .body = concat(
            R"(%size = call { i32, i32, i32, i32 } @dx.op.any(i32 72, %dx.types.Handle %layers, i32 2)
%height = extractvalue { i32, i32, i32, i32 } %size, 1
%a = call )",
            texel,
            R"( @dx.op.any(i32 66, %dx.types.Handle %layers, i32 0, i32 5, i32 6, i32 1, i32 2, i32 -1, i32 undef)
%b = call )",
            texel,
            R"( @dx.op.any(i32 66, %dx.types.Handle %layers, i32 0, i32 7, i32 5, i32 1, i32 undef, i32 undef, i32 undef)
%c = call )",
            texel,
            R"( @dx.op.any(i32 66, %dx.types.Handle %layers, i32 0, i32 7, i32 5, i32 2, i32 undef, i32 undef, i32 undef)
%x = extractvalue )",
            texel, " %a, 1\n%y = extractvalue ", texel, " %b, 1\n%z = extractvalue ", texel, R"( %c, 1
%moved = fsub float %x, %y
%layered = fcmp one float %y, %z
%differs = uitofp i1 %layered to float
%rows = uitofp i32 %height to float)",
            shown({"float %rows", "float %moved", "float %differs"}))};
    EXPECT_THAT(rowsOf(shader, {}), ElementsAre("64.0", "0.0", "1.0"));
}

TEST(DxilGeometry, ReadsEachVertexAndEmitsItsOwn) {
    const Dxil shader{.model = "gs",
                      .tags = "i32 1, !{i32 3, i32 2}",
                      .body = concat("%a = call i32 @dx.op.any(i32 4, i32 0, i32 0, i8 0, i32 2)", shown({"i32 %a"}),
                                     "\ncall void @dx.op.any(i32 97, i8 0)", shown({"i32 7"}),
                                     "\ncall void @dx.op.any(i32 99, i8 0)")};
    EXPECT_THAT(outputsOf(executableOfIr(shader.text()), inputsOf({{"A0[2]", "5"}})),
                IsSupersetOf(
                    {Pair("vertex[0].R0[0]", "5"), Pair("vertex[1].R0[0]", "7"), Pair("vertex[1].endsStrip", "true")}));
}

TEST(DxilHull, ComputesPatchConstantsFromEveryControlPoint) {
    const Dxil shader{
        .model = "hs",
        .tags = "i32 3, !{ptr @constants, i32 4, i32 3}",
        .body = "%i = call i32 @dx.op.any(i32 107)\n%a = call i32 @dx.op.any(i32 4, i32 0, i32 0, i8 0, i32 %i)" +
                shown({"i32 %a"}),
        .declarations = R"(define void @constants() {
%last = call i32 @dx.op.any(i32 103, i32 0, i32 0, i8 0, i32 2)
call void @dx.op.any(i32 106, i32 0, i32 1, i8 0, i32 %last)
ret void
})"};
    EXPECT_THAT(outputsOf(executableOfIr(shader.text()),
                          inputsOf({{"SV_OUTPUTCONTROLPOINTID", "0"}, {"A0[0]", "4"}, {"A0[2]", "9"}})),
                IsSupersetOf({Pair("R0[0][0]", "4"), Pair("P0[1]", "9")}));
}

TEST(DxilDomain, ReadsPatchConstantsAndControlPoints) {
    const Dxil shader{.model = "ds",
                      .tags = "i32 2, !{i32 2, i32 3}",
                      .body = "%p = call i32 @dx.op.any(i32 104, i32 0, i32 1, i8 0)\n"
                              "%a = call i32 @dx.op.any(i32 4, i32 0, i32 0, i8 0, i32 2)" +
                              shown({"i32 %p", "i32 %a"})};
    EXPECT_THAT(rowsOf(shader, inputsOf({{"P0[1]", "6"}, {"A0[2]", "8"}})), ElementsAre("6", "8"));
}

TEST(DxilMesh, TakesThePayloadThatAmplificationGives) {
    const std::string payload =
        "%struct.Work = type { i32, [2 x i32] }\n@work = external addrspace(3) global %struct.Work";
    const Dxil amplification{.model = "as",
                             .tags = "i32 10, !{!{i32 2, i32 1, i32 1}}",
                             .body = R"(%i = call i32 @dx.op.any(i32 96)
%own = getelementptr %struct.Work, ptr addrspace(3) @work, i32 0, i32 1, i32 %i
store i32 %i, ptr addrspace(3) %own
call void @dx.op.any(i32 173, i32 4, i32 5, i32 6, ptr addrspace(3) @work))",
                             .declarations = payload};
    EXPECT_THAT(outputsOf(executableOfIr(amplification.text()), inputsOf({{"SV_GROUPINDEX", "0"}})),
                IsSupersetOf({Pair("meshGroups.y", "5"), Pair("payload.member1[1]", "1")}));
    const Dxil mesh{.model = "ms",
                    .tags = "i32 9, !{!{i32 1, i32 1, i32 1}, i32 4, i32 2}",
                    .body = R"(%work = call ptr @dx.op.any(i32 170)
%own = getelementptr %struct.Work, ptr %work, i32 0, i32 1, i32 1
%n = load i32, ptr %own
call void @dx.op.any(i32 168, i32 4, i32 2)
call void @dx.op.any(i32 171, i32 0, i32 1, i8 0, i32 %n, i32 3)
call void @dx.op.any(i32 172, i32 0, i32 0, i8 0, i32 8, i32 1)
call void @dx.op.any(i32 169, i32 1, i32 2, i32 3, i32 undef))",
                    .declarations = payload};
    EXPECT_THAT(outputsOf(executableOfIr(mesh.text()), inputsOf({{"payload.member1[1]", "7"}})),
                ElementsAre(Pair("P0[1][0]", "8"), Pair("R0[3][1]", "7"), Pair("indices[1].x", "2"),
                            Pair("indices[1].y", "3"), Pair("primitiveCount", "2"), Pair("vertexCount", "4")));
}

constexpr std::string_view kRay =
    "float 0.0, float 0.0, float 0.0, float 0.0, float 0.0, float 0.0, float 1.0, float 9.0";

TEST(DxilRays, AQueryHasTheFlagsOfItsType) {
    const auto rowsWith = [](int flags) {
        return rowsOf(
            {.model = "vs",
             .tags = "",
             .body =
                 concat("%q = call i32 @dx.op.any(i32 178, i32 ", flags,
                        ")\ncall void @dx.op.any(i32 179, i32 %q, %dx.types.Handle %scene, i32 0, i32 255, ", kRay, R"()
%asks = call i1 @dx.op.any(i32 180, i32 %q)
%candidate = zext i1 %asks to i32
%status = call i32 @dx.op.any(i32 184, i32 %q)
%t = call float @dx.op.any(i32 200, i32 %q)
%distance = fptoui float %t to i32)",
                        shown({"i32 %candidate", "i32 %status", "i32 %distance"}))},
            inputsOf({{"scene.hit.t", "3"}}));
    };
    EXPECT_THAT(rowsWith(1), ElementsAre("0", "1", "3")); // Forced to be opaque, and so committed at once.
    EXPECT_THAT(rowsWith(2), ElementsAre("1", "0", "9"));
}

TEST(DxilRays, TraceRayRunsTheLibrarysShadersOnItsPayload) {
    const auto rowsWith = [](const std::string& instance) {
        return rowsOf({.model = "lib",
                       .tags = "i32 8, i32 7",
                       .body = concat(R"(%seen = alloca %struct.Seen
store %struct.Seen zeroinitializer, ptr %seen
call void @dx.op.any(i32 157, %dx.types.Handle %scene, i32 2, i32 255, i32 0, i32 1, i32 0, )",
                                      kRay, R"(, ptr %seen)
%all = load %struct.Seen, ptr %seen
%tried = extractvalue %struct.Seen %all, 0
%t = extractvalue %struct.Seen %all, 1)",
                                      shown({"float %tried", "float %t"})),
                       .declarations = R"(%struct.Seen = type { float, float }
define void @filter(ptr %seen, ptr %hit) {
%tried = getelementptr %struct.Seen, ptr %seen, i32 0, i32 0
store float 1.0, ptr %tried
%instance = call i32 @dx.op.any(i32 141)
%isCut = icmp eq i32 %instance, 5
br i1 %isCut, label %ignore, label %accept
ignore:
call void @dx.op.any(i32 155)
unreachable
accept:
ret void
}
define void @shade(ptr %seen, ptr %hit) {
%own = getelementptr %struct.Seen, ptr %seen, i32 0, i32 1
%t = call float @dx.op.any(i32 154)
store float %t, ptr %own
ret void
})",
                       .entries = R"(!4 = !{ptr @filter, !"filter", null, null, !{i32 8, i32 9}}
!5 = !{ptr @shade, !"shade", null, null, !{i32 8, i32 10}})"},
                      inputsOf({{"scene.hit.t", "3"}, {"scene.hit.instanceId", instance}}));
    };
    EXPECT_THAT(rowsWith("4"), ElementsAre("1.0", "3.0"));
    EXPECT_THAT(rowsWith("5"), ElementsAre("1.0", "0.0"));
}

} // namespace
} // namespace passlens::test
