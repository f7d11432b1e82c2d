#include "core/analysis/instruction_text.h"
#include "core/report/report.h"
#include "tests/support/runs.h"

#include <filesystem>

namespace passlens::test {
namespace {

using namespace testing;

void expectTheOldScopeBug(const Trace& trace) {
    const std::vector<Finding> errors = withSeverity(trace.findings, Severity::Error);
    ASSERT_THAT(variablesOf(errors), ElementsAre("map", "uv"));
    for (const Finding& error : errors) {
        EXPECT_EQ(error.check, "variable-out-of-scope");
        EXPECT_EQ(error.pass, "eliminate-local-single-store");
        EXPECT_EQ(error.stage, 9);
        EXPECT_EQ(error.function, "fetchAlbedo");
        EXPECT_EQ(error.line, 13U);
        EXPECT_EQ(describe(error.before.value_or(Place{})), "fetchAlbedo, line 6");
        EXPECT_EQ(describe(error.after.value_or(Place{})), "main, line 13");
    }
    EXPECT_THAT(trace.groups.front().findings, SizeIs(2));
    EXPECT_THAT(trace.findings, Each(Field(&Finding::pass, Not(HasSubstr("inline")))));
}

TEST(KnownAnswers, The2025_1LogBlamesSingleStore) {
    expectTheOldScopeBug(traceOf(examplePath("texture_param.spirv-opt-2025.1.log")));
}

TEST(KnownAnswers, TheReal2025_1DoesTheSame) {
    const std::string old = oldSpirvOpt("2025.1");
    if (old.empty())
        GTEST_SKIP() << "needs spirv-opt 2025.1, which packaging/test installs where micromamba is present";
    const Trace trace = traceFor({.input = dataPath("hlsl/texture_param.ps.hlsl"), .spirvOpt = old});
    EXPECT_EQ(trace.info.optimiser.version, "2025.1");
    expectTheOldScopeBug(trace);
}

TEST(KnownAnswers, The2025_4LogDropsFourVariables) {
    const Trace trace = traceOf(dataPath("logs/texture_param.spirv-opt-2025.4.log"));
    EXPECT_THAT(found(trace, "variable-out-of-scope"), IsEmpty());
    std::vector<Finding> dropped = withSeverity(found(trace, "variable-dropped"), Severity::Warning);
    std::erase_if(dropped, [](const Finding& finding) { return finding.stage != 10; });
    EXPECT_THAT(variablesOf(dropped), UnorderedElementsAre("scaled", "albedo", "map", "uv"));
    EXPECT_EQ(trace.stages[10].pass, "eliminate-dead-code-aggressive");
}

TEST(KnownAnswers, TheBuiltInOptimiserKeepsHalfOfTheOldBug) {
    const Trace trace = traceOf(dataPath("spirv/texture_param.glslang.spv"), "optimize");
    EXPECT_THAT(withSeverity(trace.findings, Severity::Error), IsEmpty());
    EXPECT_EQ(trace.stages.back().variableInstances, 5);
    EXPECT_THAT(variablesOf(found(trace, "line-outside-function")), ElementsAre("map", "uv"));
    EXPECT_THAT(variablesOf(found(traceOf(dataPath("spirv/texture_param.dxc-O3.spv")), "line-outside-function")),
                ElementsAre("map", "uv"));
}

TEST(KnownAnswers, RedundancyEliminationTakesFiveInstancesFromTheSecondCall) {
    const Trace trace = traceOf(dataPath("spirv/nested_inline.glslang.spv"), "optimize");
    const std::vector<Finding> dropped = withSeverity(found(trace, "variable-dropped"), Severity::Warning);
    ASSERT_THAT(variablesOf(dropped), UnorderedElementsAre("surface", "view", "f0", "roughness", "a2"));
    EXPECT_THAT(dropped, Each(AllOf(Field(&Finding::pass, "redundancy-elimination"),
                                    Field(&Finding::inlinedAt, StartsWith("main line 25")))));
    EXPECT_EQ(trace.stages[4].variableInstances, 38);
    EXPECT_EQ(trace.stages[dropped[0].stageIndex].variableInstances, 33);
    EXPECT_EQ(trace.stages.back().number, 76);
}

TEST(KnownAnswers, ASquareHasTwoChainsInEveryDialect) {
    for (const auto& [module, passes] :
         {std::pair("glslang", "optimize"), {"dxc-O3", "none"}, {"dxc-opencl100", "optimize"}}) {
        const Trace trace = traceOf(dataPath(concat("spirv/nested_inline.", module, ".spv")), passes);
        const Snapshot& last = *trace.stages.back().snapshot;
        std::vector<std::string> chains;
        for (const Instruction& instruction : last.instructions) {
            if (last.opcodes[instruction.opcode] != "OpFMul" || instruction.location.at.line != 9)
                continue;
            std::string& chain = chains.emplace_back();
            for (const StackFrame& frame : stackOf(last, instruction.location))
                chain += last.isGenerated(frame.scope)
                             ? ""
                             : concat(last.functionNameOf(frame.scope), ':', frame.at.line, ' ');
        }
        EXPECT_THAT(chains, ElementsAre("pow5:9 fresnel:15 shade:12 main:24 ", "pow5:9 fresnel:15 shade:12 main:25 "))
            << module;
    }
}

TEST(KnownAnswers, OnlyTheseModulesHaveErrors) {
    std::map<std::string, std::string> errors;
    for (const auto& file : std::filesystem::directory_iterator(dataPath("spirv")))
        for (const Finding& error : withSeverity(traceOf(file.path().string()).findings, Severity::Error))
            EXPECT_EQ(errors.try_emplace(file.path().filename().string(), error.check).first->second, error.check);
    EXPECT_THAT(errors, UnorderedElementsAre(Pair("debug_only_int64.spvasm", "debug-only-capability"),
                                             Pair("text_shifted.glslang-15.1.spv", "shifted-lines"),
                                             Pair("texture_param.glslang.opt-2025.1.spv", "variable-out-of-scope"),
                                             Pair("nested_inline.dxc-fcgl.spv", "position-outside-source"),
                                             Pair("nested_inline.dxc-O3.spv", "position-outside-source"),
                                             Pair("nested_inline.dxc-opline.spv", "position-outside-source"),
                                             Pair("nested_inline.dxc-opencl100.spv", "position-outside-source")));
}

TEST(KnownAnswers, AMacrosColumnIsPastItsLine) {
    EXPECT_THAT(
        found(traceOf(dataPath("spirv/nested_inline.dxc-fcgl.spv")), "position-outside-source"),
        Contains(AllOf(Field(&Finding::message, StartsWith("end column 43 is past the end of line 21 of brdf.hlsli")),
                       Field(&Finding::stage, 0))));
}

TEST(KnownAnswers, AForwardReferenceInFrontEndOutputIsANote) {
    EXPECT_THAT(
        traceOf(dataPath("spirv/modern.dxc-fcgl.spv")).findings,
        ElementsAre(AllOf(Field(&Finding::check, "invalid-module"), Field(&Finding::severity, Severity::Note))));
}

TEST(KnownAnswers, DxcsFourRunsAreOnePipeline) {
    const Trace trace = traceOf(dataPath("logs/texture_param.dxc-spirv.log"));
    EXPECT_EQ(trace.stages.back().number, 82);
    EXPECT_EQ(trace.stages.back().pass, "trim-capabilities");
    EXPECT_THAT(withSeverity(trace.findings, Severity::Error), IsEmpty());
    EXPECT_THAT(trace.stages, Contains(AllOf(Field(&Stage::pass, "compact-ids"), Field(&Stage::changed, false))));
}

TEST(KnownAnswers, LinesOnlyIsOneRemark) {
    const Trace trace = traceOf(dataPath("spirv/nested_inline.dxc-opline.spv"));
    EXPECT_THAT(trace.info.remarks, ElementsAre(HasSubstr("lines only")));
    EXPECT_THAT(trace.findings, Each(Field(&Finding::message, Not(HasSubstr("scope")))));
}

TEST(KnownAnswers, LoadingAndSavingIsNotBlamedOnTheFirstPass) {
    const Trace trace = traceOf(examplePath("control_flow.cs.hlsl"));
    EXPECT_THAT(found(trace, "round-trip-loss"), AllOf(Not(IsEmpty()), Each(Field(&Finding::pass, "load and save"))));
    EXPECT_THAT(trace.findings, Each(Field(&Finding::stage, Ne(1))));
    EXPECT_FALSE(trace.stages[trace.indexOfStage(1)].changed);
}

TEST(KnownAnswers, OrdinaryShadersHaveNoErrorAndAReportThatFitsAScreen) {
    for (const std::string& path :
         {examplePath("control_flow.cs.hlsl"), examplePath("nested_inline.ps.hlsl"),
          dataPath("hlsl/aggregates.vs.hlsl"), dataPath("hlsl/discard.ps.hlsl"), dataPath("hlsl/reduction.cs.hlsl")}) {
        const Trace trace = traceOf(path);
        EXPECT_THAT(withSeverity(trace.findings, Severity::Error), IsEmpty()) << path;
        EXPECT_LE(std::ranges::count(textReport(trace), '\n'), 40) << path;
    }
}

TEST(KnownAnswers, ARealDxcShowsThePassesOfEverySample) {
    if (realDxc().empty())
        GTEST_SKIP() << "needs PASSLENS_TEST_DXC";
    for (const auto& file : std::filesystem::directory_iterator(dataPath("hlsl"))) {
        const Trace trace = traceFor({.input = file.path().string(), .dxc = realDxc()});
        EXPECT_EQ(trace.stages.back().pass, "trim-capabilities") << file;
        EXPECT_THAT(withSeverity(trace.findings, Severity::Error), IsEmpty()) << file;
    }
    EXPECT_EQ(traceFor({.input = dataPath("spirv/nested_inline.dxc-O3.spv"), .dxc = realDxc(), .recompile = true})
                  .info.compiler.name,
              "DXC");
}

} // namespace
} // namespace passlens::test
