#include "core/debugger/seeds.h"
#include "core/debugger/values/values_file.h"
#include "core/explain/standing.h"
#include "core/formats/spirv/executable/lowering.h"
#include "tests/support/stepping.h"

#include <cmath>
#include <filesystem>
#include <numeric>
#include <random>

namespace passlens::test {
namespace {

using namespace testing;
using stepper::Debuggee;
using stepper::Debugger;
using stepper::Ending;
using stepper::Inputs;

std::string sourceOf(const std::string& name) {
    for (const std::string& folder : {dataPath("hlsl"), examplePath("")})
        for (const auto& entry : std::filesystem::directory_iterator(folder))
            if (entry.path().filename().string().starts_with(name) && entry.path().extension() == ".hlsl")
                return entry.path().string();
    return {};
}

Debuggee runOf(const std::string& input, const Inputs& inputs = {}, Debugger debugger = Debugger::Exact) {
    return {runnableOf(inspectionOf({.input = input, .passes = "none"})), inputs, debugger};
}

std::string outputOf(const Debuggee& run, const std::string& name) {
    return run.outputs().at(name).number.value_or(stepper::Number{}).text();
}

Index stepAt(const Debuggee& run, std::uint32_t line) {
    return static_cast<Index>(
        std::ranges::find(run.steps(), line, [](const stepper::Step& step) { return step.at.line; }) -
        run.steps().begin());
}

class Corpus : public TestWithParam<std::string> {};

TEST_P(Corpus, EveryStageAndFormatRunsToTheSameOutputs) {
    std::vector<Inspection> traces{
        inspectionOf({.input = dataPath(concat("spirv/", GetParam(), ".dxc-fcgl.spv")), .passes = "optimize"})};
    for (const std::string& name : {concat("spirv/", GetParam(), ".dxc-O3.spv"),
                                    concat("dxil/", GetParam(), ".Od.dxil"), concat("dxil/", GetParam(), ".O3.dxil")})
        traces.push_back(inspectionOf({.input = dataPath(name)}));
    if (GetParam() != "modern")
        traces.push_back(inspectionOf({.input = sourceOf(GetParam())}));
    const stepper::Runnable first = runnableOf(traces.front(), 0);
    const stepper::SeedChoice choice = chooseSeeds(first, {}, 6);
    EXPECT_THAT(choice.unreached, IsEmpty());
    std::size_t outputs = 0;
    for (const Inspection& inspection : traces) {
        for (Index step = 0; step < count(inspection.analyses); ++step) {
            const stepper::Runnable runnable =
                inspection.trace.stages[step].changed ? runnableOf(inspection, step) : first;
            for (const Inputs& inputs : choice.runs) {
                SCOPED_TRACE(concat(inspection.trace.info.input, ", step ", step, ", seed ", inputs.seed));
                const Debuggee expected(first, inputs, Debugger::Exact);
                const Debuggee run(runnable, inputs, Debugger::Exact);
                ASSERT_TRUE(run.ending().isComplete()) << describe(run.ending());
                ASSERT_EQ(run.ending().kind, expected.ending().kind);
                ASSERT_EQ(differenceBetween(expected.outputs(), run.outputs()) +
                              differenceBetween(run.outputs(), expected.outputs()),
                          "");
                outputs += run.outputs().size();
            }
        }
    }
    EXPECT_GT(outputs, 0U);
}

INSTANTIATE_TEST_SUITE_P(Stepper, Corpus,
                         Values("aggregates", "control_flow", "discard", "modern", "nested_inline", "reduction",
                                "texture_param"));

TEST(Stepper, VariablesShowWhatTheSourceComputes) {
    Inputs inputs;
    inputs.set("id.x", "1");
    inputs.set("values[1]", "1");
    for (const std::string& input : {examplePath("control_flow.cs.hlsl"), dataPath("spirv/control_flow.dxc-fcgl.spv"),
                                     dataPath("dxil/control_flow.Od.dxil")}) {
        Debuggee run = runOf(input, inputs);
        // classify gives 0, 1 and 8; then case 1 adds last + 7.
        EXPECT_THAT(shownAt(run, stepAt(run, 42)),
                    IsSupersetOf({Pair("total", "9"), Pair("last", "1"), Pair("bonus", "8")}))
            << input;
        EXPECT_THAT(shownAt(run, stepAt(run, 32)), IsSupersetOf({Pair("value@27", "1"), Pair("i", "0")})) << input;
        EXPECT_EQ(outputOf(run, "values[1]"), "17");
    }
}

TEST(Stepper, SplitArraysBitFieldsAndGlobalsReadAsTheSourceHasThem) {
    Inputs inputs;
    for (const auto& [name, value] : {std::pair("position.y", "0.75"),
                                      {"joints.x", "0"},
                                      {"joints.y", "0"},
                                      {"bones[0].weight", "2"},
                                      {"id", "0"},
                                      {"data[0]", "0x5003"}})
        inputs.set(name, value);
    for (const char* ending : {"spirv/%.dxc-fcgl.spv", "dxil/%.Od.dxil"}) {
        Debuggee vertex = runOf(dataPath(replaced(ending, "%", "aggregates")), inputs);
        EXPECT_THAT(
            shownAt(vertex, stepAt(vertex, 26)),
            IsSupersetOf({Pair("corners[1].x", "2.0"), Pair("corners[2].y", "0.75"), Pair("totalWeight", "4.0")}))
            << ending;
        Debuggee compute = runOf(dataPath(replaced(ending, "%", "modern")), inputs);
        EXPECT_THAT(shownAt(compute, stepAt(compute, 28)),
                    IsSupersetOf({Pair("small", "6.0"), Pair("wide", "42955964416")}))
            << ending;
    }
    Debuggee compute = runOf(dataPath("dxil/modern.Od.dxil"), inputs);
    EXPECT_THAT(shownAt(compute, stepAt(compute, 28)),
                IsSupersetOf({Pair("packed.low", "3"), Pair("packed.high", "5")}));
}

TEST(Stepper, AStepLooksTheSameFromEitherDirection) {
    Debuggee run = runOf(dataPath("spirv/control_flow.dxc-O3.spv"));
    std::vector<std::map<std::string, std::string>> forwards;
    for (Index step = 0; step < count(run.steps()); ++step)
        forwards.push_back(shownAt(run, step));
    std::mt19937 random(1);
    for (int jump = 0; jump < 50; ++jump) {
        const auto step = static_cast<Index>(random() % forwards.size());
        ASSERT_EQ(shownAt(run, step), forwards[step]);
    }
}

TEST(Stepper, ARunEndsWithItsReason) {
    const auto endingOf = [](std::string_view body) {
        return runOf(scratchFile("ends.ps.hlsl",
                                 concat("int n;\nfloat4 main() : SV_Target {\n float a[2] = {1, 2}; bool unset;\n",
                                        body, "\n return a[0];\n}\n")))
            .ending()
            .kind;
    };
    EXPECT_EQ(endingOf(""), Ending::Kind::Returned);
    EXPECT_EQ(endingOf("clip(-1);"), Ending::Kind::Discarded);
    EXPECT_EQ(endingOf("a[n + 2] = 0;"), Ending::Kind::OutOfBounds);
    EXPECT_EQ(endingOf("if (unset) a[0] = 3;"), Ending::Kind::Undefined);
    EXPECT_EQ(endingOf("while (n > 0) a[0] += 1;"), Ending::Kind::StepLimit);
    const Debuggee face = runOf(
        scratchFile("face.frag",
                    "#version 450\n#extension GL_AMD_gcn_shader : require\n"
                    "layout(location = 0) out float o;\nvoid main() {\n o = cubeFaceIndexAMD(gl_FragCoord.xyz);\n}\n"));
    EXPECT_THAT(describe(face.ending(), face.snapshot()), HasSubstr("SPV_AMD_gcn_shader, at face.frag:5"));
}

TEST(Stepper, BindlessArraysPushConstantsAndSpecialisationConstantsAreInputs) {
    const std::string input = scratchFile("bindless.frag", R"(#version 450
#extension GL_EXT_nonuniform_qualifier : require
layout(constant_id = 7) const int kScale = 2;
layout(push_constant) uniform Push { int pick; } push;
layout(binding = 0) uniform sampler2D maps[];
layout(binding = 1) buffer Table { float gain; } tables[];
layout(location = 0) out vec4 colour;
void main() { colour = texture(maps[nonuniformEXT(push.pick)], vec2(0.5)) * tables[push.pick + 1].gain * kScale + dFdx(gl_FragCoord.x); }
)");
    Inputs inputs;
    for (const auto& [name, value] : {std::pair("push.pick", "40"), {"maps[40].y", "0.25"}, {"tables[41].gain", "3"}})
        inputs.set(name, value);
    const Debuggee run = runOf(input, inputs);
    EXPECT_THAT(inputs.strangersTo(*run.runnable.executable), IsEmpty());
    EXPECT_EQ(outputOf(run, "colour.y"), "2.5");
    inputs.set("kScale", "4");
    EXPECT_EQ(outputOf(runOf(input, inputs), "colour.y"), "4.0");
}

TEST(Stepper, NoDamagedWordCrashesIt) {
    const Inspection inspection = inspectionOf({.input = dataPath("spirv/control_flow.dxc-fcgl.spv")});
    std::mt19937 random(5);
    std::set<Ending::Kind> endings;
    for (int trial = 0; trial < 400; ++trial) {
        Snapshot snapshot = *inspection.trace.stages[0].snapshot;
        snapshot.module.binary[4 * (5 + (random() % ((snapshot.module.binary.size() / 4) - 5)))] =
            static_cast<char>(random());
        const stepper::Runnable runnable{inspection.analyses[0],
                                         std::make_shared<const Executable>(stepper::lowerSpirv(snapshot))};
        const Inputs inputs;
        stepper::WatchedRun run(runnable, inputs, Debugger::Exact);
        while (run.machine.isRunning() && run.machine.time() < 5000)
            run.advance();
        endings.insert(run.machine.ending().kind);
    }
    EXPECT_THAT(endings, IsSupersetOf({Ending::Kind::Returned, Ending::Kind::Unsupported}));
}

TEST(Numbers, EveryHalfSurvivesADouble) {
    for (std::uint64_t bits = 0; bits <= UINT16_MAX; ++bits) {
        const double value = stepper::Number{kHalf, bits}.value();
        ASSERT_TRUE(std::isnan(value) || stepper::Number::of(kHalf, value).bits == bits) << bits;
    }
    EXPECT_EQ(stepper::Number::of(kHalf, 65520).text(), "inf");
    EXPECT_EQ(stepper::Number::of(kHalf, 2049).text(), "2048.0");
}

TEST(UsersValues, RawBytesEndAnOpenArray) {
    Inputs raw;
    stepper::readBuffer(raw, "values", scratchFile("values.bin", std::string("\0\0\0\0\1\0\0\0", 8)));
    raw.set("id.x", "1");
    EXPECT_EQ(outputOf(runOf(dataPath("dxil/control_flow.O3.dxil"), raw), "values[1]"), "17");
    raw.set("id.x", "4");
    EXPECT_EQ(runOf(dataPath("spirv/control_flow.dxc-O3.spv"), raw).ending().kind, Ending::Kind::OutOfBounds);
}

TEST(Pix, TheModelShowsWhatDxcsOwnPassLeaves) {
    for (const std::string name : {"control_flow.Od", "nested_inline.O3"}) {
        Debuggee model = runOf(dataPath(concat("dxil/", name, ".dxil")), {}, Debugger::Pix);
        Debuggee real = runOf(dataPath(concat("dxil/pix/", name, ".bc")));
        Debuggee exact = runOf(dataPath(concat("dxil/", name, ".dxil")));
        const auto valuesOf = [](Debuggee& run) {
            std::vector<std::string> values;
            for (Index step = 0; step < count(run.steps()); ++step)
                for (const auto& [variable, text] : shownAt(run, step))
                    if (!contains(text, " "))
                        values.push_back(concat(step, ' ', variable, '=', text));
            return values;
        };
        EXPECT_THAT(valuesOf(model), ContainerEq(valuesOf(real))) << name;
        EXPECT_NE(valuesOf(model), valuesOf(exact)) << name;
    }
}

TEST(Visibility, SaysWhyADebuggerShowsNothingWithoutARun) {
    const Inspection inspection = inspectStages({shader(R"(
        Scope %d_block
        Line 13
        Value %x %one
        Scope %d_main
        Value %pair %undefined
        Line 14
        %q = OpFMul %float %one %one)")});
    const auto standing = [&](const std::string& name, Debugger debugger) {
        return standingsAt(*inspection.analyses[0],
                           explain::subjectOf(*inspection.analyses[0], false, {"", 14, name}, "test"), debugger)
            .at(0);
    };
    EXPECT_TRUE(standing("x", Debugger::Exact).isWhole());
    EXPECT_THAT(standing("pair", Debugger::Exact).whyMissing, HasSubstr("optimised out"));
    EXPECT_THAT(standing("x", Debugger::RenderDoc).whyHidden, HasSubstr("scopes that are not active"));
    EXPECT_TRUE(standing("pair", Debugger::RenderDoc).showsGarbage);
    EXPECT_FALSE(standing("pair", Debugger::Exact).showsGarbage);
}

} // namespace
} // namespace passlens::test
