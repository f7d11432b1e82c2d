// Conversions within SPIR-V, and back to source.
#include "tests/core/convert/conversions.h"

namespace passlens::test {
namespace {

using namespace testing;

Trace inDialect(std::string_view name, const std::string& dialect) {
    return converted(dataPath(concat("spirv/", name)), {.to = "spirv", .debugInfo = dialect});
}

std::vector<std::uint32_t> linesOfCode(const Snapshot& snapshot) {
    std::vector<std::uint32_t> lines;
    for (const Instruction& instruction : snapshot.instructions)
        if (instruction.isExecutable())
            lines.push_back(instruction.location.at.line);
    return lines;
}

void expectSameCodeAndLines(const Trace& trace) {
    const Snapshot& before = *trace.stages.front().snapshot;
    const Trace reloaded = traceOf(saved(trace));
    EXPECT_EQ(codeOf(resultOf(reloaded)), codeOf(before));
    EXPECT_EQ(linesOfCode(resultOf(reloaded)), linesOfCode(before));
    EXPECT_THAT(errorsLeftIn(reloaded), IsEmpty());
}

TEST(Dialects, OpenClBecomesNonSemanticWithItsChainsAndVariables) {
    const Trace trace = inDialect("nested_inline.dxc-opencl100.spv", "nonsemantic");
    expectSameCodeAndLines(trace);
    EXPECT_THAT(resultOf(trace).module.listing,
                AllOf(HasSubstr("NonSemantic.Shader"), Not(HasSubstr("OpenCL.DebugInfo.100\"\n"))));
    EXPECT_EQ(chainsOf(resultOf(trace)), chainsOf(*trace.stages.front().snapshot));
    EXPECT_EQ(locatedVariablesOf(resultOf(trace)), locatedVariablesOf(*trace.stages.front().snapshot));
}

TEST(Dialects, LinesBecomeNonSemanticWithAScopeForEachFunction) {
    const Trace trace = inDialect("nested_inline.dxc-opline.spv", "nonsemantic");
    expectSameCodeAndLines(trace);
    EXPECT_EQ(resultOf(trace).debugLevel, DebugLevel::Full);
}

TEST(Dialects, NonSemanticBecomesLinesAndListsTheVariablesLost) {
    const Trace trace = inDialect("control_flow.dxc-O3.spv", "opline");
    expectSameCodeAndLines(trace);
    EXPECT_EQ(resultOf(trace).debugLevel, DebugLevel::Lines);
    std::set<std::string> listed;
    for (const Edit& edit : editsOf(trace, Edit::Kind::Dropped))
        listed.insert(edit.variable);
    EXPECT_THAT(listed, IsSupersetOf(locatedVariablesOf(*trace.stages.front().snapshot)));
    EXPECT_THAT(resultOf(trace).files, Each(Property(&SourceFile::comesFromModule, true)));
}

TEST(Dialects, StrippingLeavesTheCodeAndNoFinding) {
    const Trace trace = inDialect("nested_inline.dxc-O3.spv", "none");
    EXPECT_EQ(resultOf(trace).debugLevel, DebugLevel::None);
    EXPECT_EQ(codeOf(resultOf(trace)), codeOf(*trace.stages.front().snapshot));
    EXPECT_THAT(trace.groups, AllOf(Not(IsEmpty()), Each(Field(&FindingGroup::healed, true))));
}

TEST(Dialects, SourceTextIsRemovedAndEmbeddedAgain) {
    const Trace bare =
        converted(dataPath("spirv/texture_param.dxc-O3.spv"), {.to = "spirv", .source = Conversion::Source::Omit});
    EXPECT_THAT(resultOf(bare).module.listing, Not(HasSubstr("return map")));
    const Trace whole = traceFor({.input = saved(bare, "bare"),
                                  .sourceFolders = {dataPath("hlsl")},
                                  .conversion = {.to = "spirv", .source = Conversion::Source::Embed}});
    const Trace reloaded = traceOf(saved(whole));
    EXPECT_THAT(resultOf(reloaded).files,
                ElementsAre(AllOf(Property(&SourceFile::comesFromModule, true),
                                  Field(&SourceFile::text, readBytes(dataPath("hlsl/texture_param.ps.hlsl"))))));
}

TEST(Cross, EachLanguageHasLinesAndSourceNames) {
    for (const char* language : {"hlsl", "glsl", "msl"})
        EXPECT_THAT(
            generatedFileOf(converted(dataPath("spirv/texture_param.dxc-O3.spv"), {.to = language})),
            AllOf(ContainsRegex("#line [0-9]+ \".*texture_param.ps.hlsl\""), HasSubstr("albedo "), HasSubstr("scaled")))
            << language;
}

TEST(Cross, ItsHlslCompilesAgain) {
    const Trace trace = converted(dataPath("spirv/discard.dxc-O3.spv"), {.to = "hlsl"});
    EXPECT_EQ(errorFor({.input = saved(trace, "again.ps"), .passes = "none"}), "accepted");
}

TEST(Cross, AnEarlierStageCanBeChosen) {
    const std::string input = dataPath("hlsl/texture_param.ps.hlsl");
    EXPECT_THAT(generatedFileOf(converted(input, {.to = "hlsl", .stage = 0})), HasSubstr("fetchAlbedo("));
    EXPECT_THAT(generatedFileOf(converted(input, {.to = "hlsl"})), Not(HasSubstr("fetchAlbedo(")));
}

TEST(Cross, SaysWhyItCannot) {
    EXPECT_THAT(errorFor({.input = dataPath("spirv/raytrace.dxc-O3.spv"), .conversion = {.to = "hlsl"}}),
                HasSubstr("SPIRV-Cross cannot convert this: "));
}

TEST(Dialects, Version102BecomesVersion100AndLosesItsCommandLine) {
    const std::string input = dataPath("running/v102.spv");
    const auto listingAfter = [&](const Conversion& conversion) {
        const Trace trace = traceFor({.input = input, .conversion = conversion});
        EXPECT_THAT(withSeverity(trace.findings, Severity::Error), IsEmpty());
        return trace.stages.back().snapshot->module.listing;
    };
    ASSERT_THAT(listingAfter({.to = "spirv"}), AllOf(HasSubstr("DebugInfo.102"), HasSubstr("-gVS")));
    const std::string first = listingAfter({.to = "spirv", .debugInfo = "nonsemantic"});
    EXPECT_THAT(first, HasSubstr("DebugInfo.100"));
    EXPECT_THAT(first, ContainsRegex("DebugEntryPoint( %[a-z0-9_]+){4}\n"));
    EXPECT_THAT(listingAfter({.to = "spirv", .source = Conversion::Source::Omit}), Not(HasSubstr("-gVS")));
}

} // namespace
} // namespace passlens::test
