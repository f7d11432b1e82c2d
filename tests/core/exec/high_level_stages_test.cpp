// DXC's stages before dxilgen: that they run as the finished shader does, and what the deep checks make of them.
#include "tests/support/stepping.h"

#include <filesystem>

namespace passlens::test {
namespace {

using namespace testing;
using stepper::Debuggee;
using stepper::Debugger;

void expectEveryStageToRunAsTheLast(const Inspection& inspection, const stepper::Inputs& inputs = {}) {
    Runnables runnables(inspection);
    const Debuggee finished(runnables[inspection.trace.lastStageIndex()], inputs, Debugger::Exact);
    ASSERT_THAT(finished.outputs(), Not(IsEmpty())) << describe(finished.ending());
    for (Index index = 0; index < count(inspection.analyses); ++index) {
        if (!inspection.trace.stages[index].changed)
            continue;
        const Debuggee run(runnables[index], inputs, Debugger::Exact);
        EXPECT_EQ(differenceBetween(finished.outputs(), run.outputs()), "")
            << inspection.trace.stages[index].pass << ": " << describe(run.ending());
    }
}

TEST(HighLevelStages, RunAsTheFinishedShaderDoes) {
    expectEveryStageToRunAsTheLast(inspectionOf({.input = dataPath("dxil/replay")}));
}

struct Change {
    std::string pass;
    std::string from;
    std::string to;
};

/// The front end's output and the stages that dxopt printed, with changes.
Trace traceWith(const std::vector<Change>& changes) {
    std::filesystem::create_directory(scratchPath("stages"));
    const std::string log = concat("MODULE-PRINT input\n",
                                   replaced(readBytes(dataPath("llvm/texture_param.dxc-fcgl.ll")), "!\"-O3\", ", ""),
                                   readBytes(dataPath("logs/texture_param.dxopt.log")));
    constexpr std::string_view kHeading = "MODULE-PRINT ";
    for (std::size_t at = 0, number = 100; at != std::string::npos; at = log.find(kHeading, at + 1), ++number) {
        const std::size_t body = log.find('\n', at);
        const std::string name = log.substr(at + kHeading.size(), body - at - kHeading.size());
        std::string text = log.substr(body, std::min(log.find(kHeading, body), log.find('\0', body)) - body);
        for (const auto& [pass, from, to] : changes)
            text = pass == name ? replaced(text, from, to) : text;
        scratchFile(concat("stages/", number, '-', name, ".ll"), text);
    }
    return deepTraceFor({.input = scratchPath("stages")});
}

std::string referenceOf(const Trace& trace) {
    const auto stage = std::ranges::find(trace.stages, trace.runs.value_or(Runs{}).stage, &Stage::number);
    return trace.runs && stage != trace.stages.end() ? stage->pass : "none";
}

const Change kWrongRecord{"scalarrepl-param-hlsl", "dbg.declare(metadata <2 x float>* %scaled,",
                          "dbg.value(metadata <2 x float> zeroinitializer, i64 0,"};

auto showsTheWrongRecord() {
    return Contains(Field(&Finding::message, HasSubstr("after scalarrepl-param-hlsl, at line 13, 'scaled.x'")));
}

TEST(HighLevelStages, AWrongRecordOfScalarReplacementIsCaught) {
    const Trace trace = traceWith({kWrongRecord});
    EXPECT_EQ(referenceOf(trace), "input");
    EXPECT_THAT(found(trace, "wrong-value"), showsTheWrongRecord());
}

TEST(HighLevelStages, AStoreThatHasAResultIsSeenAtOnce) {
    const Trace trace = traceWith({kWrongRecord,
                                   {"input", "store <2 x float> %4, <2 x float>* %scaled, align 4",
                                    "%same = call <2 x float> @dx.hl.matldst(i32 1, ptr %scaled, <2 x float> %4)"},
                                   {"input", "\ndefine ", "\ndeclare void @dx.hl.matldst()\ndefine "}});
    EXPECT_THAT(found(trace, "wrong-value"), showsTheWrongRecord());
}

TEST(HighLevelStages, AStoreToAnElementOfAMatrixUpdatesIt) {
    if (realDxc().empty())
        GTEST_SKIP() << "needs PASSLENS_TEST_DXC";
    const Trace trace = traceFor({.input = scratchFile("element.ps.hlsl", R"(float k;
float2 main(float3 p : P) : SV_Target {
    float2x3 m = k;
    m[0][1] += p.x;
    m._23 = p.y;
    return mul(m, p);
})"),
                                  .target = "dxil",
                                  .dxc = realDxc()});
    EXPECT_THAT(trace.findings, Not(Contains(Field(&Finding::check, "never-updated"))));
}

TEST(HighLevelStages, AreNoReferenceUnlessTheyRunAsTheLoweredOnesDo) {
    EXPECT_EQ(referenceOf(traceWith({{"input", "(i32 232,", "(i32 9999,"}})), "dxilgen");
    const Trace trace = traceWith({{"input", "<float 2.000000e+00,", "<float 3.000000e+00,"}});
    EXPECT_EQ(referenceOf(trace), "dxilgen");
    EXPECT_THAT(found(trace, "wrong-value"), IsEmpty());
}

TEST(HighLevelStages, ALineThatIsFoldedAwayIsNotOneToReach) {
    const auto runsWithDeadCodeIn = [](const std::vector<std::string>& passes) {
        std::vector<Change> changes;
        for (const std::string& pass : passes)
            changes.push_back(
                {pass, "\n}\n",
                 "\ndead:\n%x = fadd float 1.0, 2.0, !dbg !DILocation(line: 11, scope: !4)\nunreachable\n}\n"});
        return traceWith(changes).runs.value_or(Runs{});
    };
    EXPECT_THAT(runsWithDeadCodeIn({"input"}).unreached, IsEmpty());
    EXPECT_THAT(runsWithDeadCodeIn({"input", "dxilgen"}).unreached, ElementsAre(Field(&Place::line, 11)));
}

struct Source {
    std::string name;
    std::string profile;
    bool isLikeSpirv = true; ///< That format names matrices and payloads otherwise.
};

class RealDxc : public TestWithParam<Source> {};

TEST_P(RealDxc, RunsAlikeAtEveryStageAndInBothFormats) {
    if (realDxc().empty())
        GTEST_SKIP() << "needs PASSLENS_TEST_DXC";
    Request request{.input = dataPath(concat("running/stages/", GetParam().name, '.', GetParam().profile, ".hlsl")),
                    .entry = "main",
                    .profile = GetParam().profile + "_6_5",
                    .target = "dxil",
                    .dxc = realDxc()};
    const Inspection dxil = inspectionOf(request);
    // The first control point is the one that goes on to the patch constants.
    const stepper::Inputs inputs = inputsOf({{"SV_OUTPUTCONTROLPOINTID", "0"}});
    expectEveryStageToRunAsTheLast(dxil, inputs);
    if (!GetParam().isLikeSpirv)
        return;
    request.target = "spirv";
    request.targetEnvironment = "vulkan1.3";
    const Debuggee spirv(runnableOf(inspectionOf(request)), inputs, Debugger::Exact);
    EXPECT_EQ(differenceBetween(Debuggee(runnableOf(dxil, 0), inputs, Debugger::Exact).outputs(), spirv.outputs()), "");
}

INSTANTIATE_TEST_SUITE_P(HighLevelStages, RealDxc,
                         Values(Source{"buffers", "ps", false}, Source{"waves", "cs"}, Source{"quads", "ps"},
                                Source{"matrices", "vs", false}, Source{"geometry", "gs"}, Source{"hull", "hs"},
                                Source{"domain", "ds"}, Source{"mesh", "ms", false},
                                Source{"amplification", "as", false}, Source{"rays", "lib"}),
                         [](const TestParamInfo<Source>& each) { return each.param.name; });

} // namespace
} // namespace passlens::test
