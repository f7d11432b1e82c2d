// SPIR-V against its specification, where a driver is free to differ or cannot be asked.
#include "tests/support/stepping.h"

#include <random>

namespace passlens::test {
namespace {

using namespace testing;
using stepper::Debuggee;
using stepper::Debugger;
using Given = std::vector<std::pair<std::string, std::string>>;

std::string casePath(std::string_view name) {
    return dataPath(concat("running/", name));
}

Debuggee runOf(Request request, const Given& values = {}) {
    request.passes = request.passes.empty() ? "none" : request.passes;
    return {runnableOf(inspectionOf(request)), inputsOf(values), Debugger::Exact};
}

const Given kThread{
    {"gl_GlobalInvocationID.x", "13"}, {"gl_GlobalInvocationID.y", "10"}, {"gl_GlobalInvocationID.z", "0"}};

TEST(WorkgroupSize, IsReadInEachOfItsForms) {
    for (const std::string environment : {"vulkan1.0", "vulkan1.3"}) {
        Debuggee run = runOf({.input = casePath("localsize_id.comp"), .targetEnvironment = environment}, kThread);
        EXPECT_THAT(
            shownAt(run, count(run.steps()) - 1),
            IsSupersetOf({Pair("l.x", "5"), Pair("l.y", "2"), Pair("w.x", "1"), Pair("w.y", "1"), Pair("i", "21")}))
            << environment;
    }
}

TEST(WorkgroupSize, TheBuiltInTakesPrecedenceAndFollowsItsSpecialisation) {
    const auto expected = ElementsAre(Pair("o[0]", "5"), Pair("o[1]", "8"), Pair("o[2]", "13"));
    const std::string input = casePath("spec_size.comp");
    for (const std::string passes :
         {"--set-spec-const-default-value=0:8", "--set-spec-const-default-value=0:8 freeze-spec-const"})
        EXPECT_THAT(outputsOf(runOf({.input = input, .passes = passes}, kThread)), expected) << passes;
    for (const std::string environment : {"vulkan1.0", "vulkan1.3"})
        EXPECT_THAT(
            outputsOf(runOf({.input = input, .targetEnvironment = environment}, {kThread[0], {"constant0", "8"}})),
            expected)
            << environment;
}

TEST(InvocationIds, AgreeWhicheverOfThemIsGiven) {
    const stepper::Runnable runnable = runnableOf(inspectionOf({.input = scratchFile("ids.comp", R"(#version 450
layout(local_size_x = 3, local_size_y = 2, local_size_z = 2) in;
layout(binding = 0) buffer Data { bool agree; uvec3 global, group, local; uint index; };
void main() {
    global = gl_GlobalInvocationID, group = gl_WorkGroupID, local = gl_LocalInvocationID, index = gl_LocalInvocationIndex;
    agree = global == group * gl_WorkGroupSize + local && index == local.x + 3 * (local.y + 2 * local.z) &&
            all(lessThan(local, gl_WorkGroupSize)) && all(lessThan(group, gl_NumWorkGroups));
})"),
                                                                .passes = "none"}));
    // An input, the output that copies it, and how many values it may have.
    const std::vector<std::tuple<std::string, std::string, unsigned>> ids{{"gl_GlobalInvocationID.x", "global.x", 900},
                                                                          {"gl_WorkGroupID.y", "group.y", 900},
                                                                          {"gl_LocalInvocationID.z", "local.z", 2},
                                                                          {"gl_LocalInvocationIndex", "index", 12}};
    std::mt19937 random(1);
    for (std::uint32_t seed = 0; seed < 100; ++seed) {
        const auto& [input, output, choices] = ids[seed % ids.size()];
        const std::string value = concat(random() % choices);
        stepper::Inputs inputs = inputsOf({{input, value}});
        inputs.seed = seed;
        if (seed % 3 == 0)
            inputs.set("gl_NumWorkGroups.z", "1");
        ASSERT_THAT(outputsOf(Debuggee(runnable, inputs, Debugger::Exact)),
                    AllOf(Contains(Pair("agree", "1")), Contains(Pair(output, value))))
            << seed;
    }
}

TEST(EntryPoint, IsTheOneThatTheTraceNamesWithItsOwnSize) {
    const auto outputFor = [](const std::string& assembly, const std::string& entry) {
        Inspection inspection = inspectStages({assembly});
        inspection.trace.info.entry = entry;
        return outputsOf(Debuggee(runnableOf(inspection), inputsOf(kThread), Debugger::Exact)).at("b");
    };
    const std::string two = readBytes(casePath("two.spvasm"));
    EXPECT_EQ(outputFor(two, ""), "5");
    EXPECT_EQ(outputFor(two, "first"), "5");
    EXPECT_EQ(outputFor(two, "other"), "99");
    // The source's name for it, which the compiler may change.
    EXPECT_EQ(outputFor(two, "CSMain"), "5");
    const std::string grouped = replaced(two, "OpDecorate %lid BuiltIn LocalInvocationId",
                                         "OpDecorate %group BuiltIn LocalInvocationId\n%group = OpDecorationGroup\n"
                                         "OpGroupDecorate %group %lid");
    EXPECT_EQ(outputFor(grouped, "first"), "5");
}

TEST(SpecialisedLength, VariablesShow) {
    Debuggee run = runOf({.input = casePath("specarray.comp")});
    EXPECT_THAT(shownAt(run, count(run.steps()) - 1),
                IsSupersetOf({Pair("w[0]", "0.5"), Pair("w[2]", "2.5"), Pair("s.a[1]", "2.0"), Pair("s.tail", "9.0")}));
}

TEST(SpecialisedLength, ANewDefaultIsNobodysFault) {
    const std::string input = scratchFile(
        "parameter.comp", replaced(replaced(readBytes(casePath("specarray.comp")), "w[1]", "first(w)"), "void main",
                                   "float first(float list[N]) { return list[0]; }\nvoid main"));
    for (const std::string length : {"3", "5"}) {
        const Trace trace = deepTraceFor(
            {.input = input, .passes = concat("--set-spec-const-default-value=0:", length, " freeze-spec-const")});
        EXPECT_THAT(trace.findings, Each(Field(&Finding::stage, 0))) << length;
    }
}

TEST(SpecialisedLength, AValueThatLengthensAnArrayEndsTheRunWithTheRemedy) {
    const Request request{.input = casePath("specarray.comp")};
    EXPECT_THAT(outputsOf(runOf(request, {{"N", "3"}})), ElementsAre(Pair("o[0]", "12.5")));
    EXPECT_THAT(runOf(request, {{"N", "4"}}).ending().detail, HasSubstr("--set-spec-const-default-value"));
}

std::string randomExpression(std::mt19937& random, int depth) {
    if (depth == 0)
        return std::array{"kA", "kB", "int(kC)", "kPair.y", "int(kWide >> 33)", "int(kOn)"}.at(random() % 6);
    const std::string x = randomExpression(random, depth - 1);
    const std::string y = randomExpression(random, depth - 1);
    const std::string operation = std::array{" + ", " - ", " * ", " & ", " | ", " ^ "}.at(random() % 6);
    const std::string relation = std::array{" < ", " <= ", " > ", " >= ", " == ", " != "}.at(random() % 6);
    const std::string division = random() % 2 == 0 ? " / " : " % ";
    const std::string type = random() % 2 == 0 ? "int(" : "uint(";
    const std::array forms{concat(x, operation, y),
                           concat(type, x, ')', division, type, y, " | 1)"),
                           concat(type, x, random() % 2 == 0 ? ") >> (" : ") << (", y, " & 7)"),
                           concat(random() % 2 == 0 ? '-' : '~', x),
                           concat(type, x, ')', relation, type, y, ") ? ", x, " : 9"),
                           concat("!(", x, relation, y, random() % 2 == 0 ? ") != (kA > " : ") == (kA > ", y, ')'),
                           concat("(ivec2(", x, ", ", y, ").yx", operation, "kPair).x"),
                           concat("int16_t(", x, " * 999)")};
    return concat("int(", forms.at(random() % forms.size()), ')');
}

// The reader and the interpreter each evaluate these, in their own ways.
TEST(SpecialisedLength, TheDebugTypeHasTheLengthThatTheCodeComputes) {
    constexpr int kArrays = 60;
    std::mt19937 random(7);
    std::string source = R"(#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(constant_id = 0) const int kA = 11;
layout(constant_id = 1) const int kB = -7;
layout(constant_id = 2) const uint kC = 4000000123u;
layout(constant_id = 3) const bool kOn = true;
layout(constant_id = 4) const int64_t kWide = -99999999999l;
const ivec2 kPair = ivec2(kB, kA);
layout(binding = 0) buffer Data { uint lengths[]; };
void main() {
)";
    for (int array = 0; array < kArrays; ++array)
        source += concat("float list", array, "[uint(", randomExpression(random, 2), ") % 61u + 1u]; list", array,
                         "[0] = 0; lengths[", array, "] = list", array, ".length();\n");
    const Debuggee run = runOf({.input = scratchFile("lengths.comp", source + "}\n")});
    std::map<std::string, std::string> described;
    for (const Variable& variable : run.snapshot().variables)
        if (variable.name.starts_with("list"))
            described[concat("lengths[", variable.name.substr(4), ']')] =
                concat(run.snapshot().types[variable.type].length);
    EXPECT_THAT(described, AllOf(SizeIs(kArrays), ContainerEq(outputsOf(run))));
}

TEST(Glsl450, MixIsExactAtBothEnds) {
    EXPECT_THAT(outputsOf(runOf({.input = casePath("mix.frag")}, {{"t", "0.5"}})), ElementsAre(Pair("o", "0.5")));
}

TEST(Glsl450, ZerosInfinitiesAndTheEndsOfTheRange) {
    const std::vector<std::pair<std::string, std::string>> cases{
        {"modf(one / zero, whole)", "0.0"},
        {"modf(-2 * one, whole)", "-0.0"},
        {"min(zero, -zero)", "-0.0"},
        {"min(-zero, zero)", "-0.0"},
        {"max(zero, -zero)", "0.0"},
        {"max(-zero, zero)", "0.0"},
        {"ldexp(double(one) / 2, 1024) / 8.98846567431158e307lf", "1.0"},
        {"frexp(double(one) * 1e-300lf * 1e-20lf, exponent) * 0 + exponent", "-1063.0"},
        {"int(one * -7) % 5", "3.0"},
        {"int(one * 7) % -5", "-3.0"},
        {"exp(float16_t(one * 10))", "22032.0"},
        {"length(float16_t(one * -300))", "300.0"},
        {"float((int64_t(one) << 60) + (1l << 36) + 1l) / 1152921504606846976.0", "1.0000001"}};
    std::string source = "#version 450\n#extension GL_EXT_shader_explicit_arithmetic_types : require\n"
                         "layout(binding = 0) buffer Data { float zero, one, results[]; };\n"
                         "void main() { float whole; int exponent;\n";
    for (std::size_t at = 0; at < cases.size(); ++at)
        source += concat("results[", at, "] = float(", cases[at].first, ");\n");
    const auto outputs =
        outputsOf(runOf({.input = scratchFile("edges.comp", source + "}\n")}, {{"zero", "0"}, {"one", "1"}}));
    for (std::size_t at = 0; at < cases.size(); ++at)
        EXPECT_EQ(outputs.at(concat("results[", at, ']')), cases[at].second) << cases[at].first;
}

TEST(Conversion, RoundsAsItsDecorationOrTheExecutionModeSays) {
    const auto converted = [](std::string_view mode, const std::string& value) {
        const Inspection inspection = inspectStages({concat(R"(OpCapability Shader
OpCapability Float16
OpMemoryModel Logical GLSL450
OpEntryPoint Fragment %main "main" %out
)",
                                                            mode, R"(
%void = OpTypeVoid
%action = OpTypeFunction %void
%float = OpTypeFloat 32
%half = OpTypeFloat 16
%pointer = OpTypePointer Output %half
%out = OpVariable %pointer Output
%value = OpConstant %float )",
                                                            value, R"(
%main = OpFunction %void None %action
%entry = OpLabel
%narrow = OpFConvert %half %value
OpStore %out %narrow
OpReturn
OpFunctionEnd
)")});
        return outputsOf(Debuggee(runnableOf(inspection), {}, Debugger::Exact)).begin()->second;
    };
    const auto all = [&](std::string_view mode) {
        return std::vector{converted(mode, "2049.5"), converted(mode, "-2048.5"), converted(mode, "1e6"),
                           converted(mode, "3")};
    };
    EXPECT_THAT(all("OpDecorate %narrow FPRoundingMode RTE"), ElementsAre("2050.0", "-2048.0", "inf", "3.0"));
    EXPECT_THAT(all("OpDecorate %narrow FPRoundingMode RTP"), ElementsAre("2050.0", "-2048.0", "inf", "3.0"));
    EXPECT_THAT(all("OpDecorate %narrow FPRoundingMode RTN"), ElementsAre("2048.0", "-2050.0", "65504.0", "3.0"));
    for (const char* mode : {"OpDecorate %narrow FPRoundingMode RTZ", "OpExecutionMode %main RoundingModeRTZ 16"})
        EXPECT_THAT(all(mode), ElementsAre("2048.0", "-2048.0", "65504.0", "3.0")) << mode;
}

} // namespace
} // namespace passlens::test
