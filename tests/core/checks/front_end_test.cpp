// Faults that a module has from the start, and the look-alikes that must pass.
#include "core/compare/compare.h"
#include "core/reduce/bundle_files.h"
#include "core/support/files.h"
#include "tests/support/stepping.h"

namespace passlens::test {
namespace {

using namespace testing;

struct Missed {
    std::string_view folder;
    std::string_view check;
    std::string_view words;
};

void PrintTo(const Missed& missed, std::ostream* out) { // NOLINT(readability-identifier-naming): GoogleTest's name.
    *out << missed.folder;
}

constexpr auto kMissed = std::to_array<Missed>({
    {"global_undescribed", "never-described", "global 'sink' has no description"},
    {"loose_uniform", "never-described", "global 'tint' has no description"},
    {"constant_undescribed", "never-described", "'weight' of 'main' has no description"},
    {"member_left_out", "wrong-type", "'cell' is missing"},
    {"include_not_embedded", "never-described", "'tuning.glsl' is included"},
    {"definition_link_missing", "never-described", "function 'square'"},
    {"member_names", "wrong-type", "is 'low' in the source, and is described as 'high'"},
    {"matrix_shape", "wrong-type", "2 x 4 floats, and described as 4 x 2"},
    {"matrix_pieces", "wrong-type", "'frame._12' is given the value of 'frame._21'"},
    {"namespace_statics", "wrong-scope", "'Near::reach' and 'Far::reach'"},
    {"members_in_wrong_file", "declared-in-wrong-file",
     "member 'radius' of 'Disc' is declared in shapes.glsl:16, but its DebugTypeMember names area_long.comp"},
    {"described_at_first_use", "declaration-mismatch",
     "'result' is declared at line 7, but its description says line 10"},
    {"locals_in_unit", "wrong-scope", "'lift' is a local of 'main'"},
    {"lines_shifted", "shifted-lines", "the lines of 'main' are all 1 line too far down"},
    {"text_shifted", "shifted-lines", "4 lines of the compiler's own stand ahead"},
    {"implicit_return_line", "missing-location", "the return of 'main'"},
    {"heap_handle_scope", "foreign-scope", "claims to be in 'choose'"},
    {"argument_number", "malformed-description", "'tally' has argument number 8"},
    {"continuation_moved", "malformed-description", "DebugSourceContinued"},
    {"orphan_continuation", "malformed-description", "DebugSourceContinued"},
    {"mesh_outputs", "never-described", "'corners' of 'main'"},
    {"nested_this", "piece-outside-type", "'this"},
    {"heap_undescribed", "malformed-description", "is the id 0"},
    {"buffer_reference_id_zero", "malformed-description", "the DebugTypeMember of 'cell' is the id 0"},
});

class PublicBug : public TestWithParam<Missed> {};

TEST_P(PublicBug, IsNamedAndItsTwinIsNot) {
    const auto& [folder, check, words] = GetParam();
    const std::string extension = isFile(dataPath(concat("missed/", folder, "/faulty.spv"))) ? ".spv" : ".dxil";
    EXPECT_THAT(
        found(traceOf(dataPath(concat("missed/", folder, "/faulty", extension))), check),
        Contains(AllOf(Field(&Finding::message, HasSubstr(words)), Field(&Finding::severity, Ne(Severity::Note)))));
    if (const std::string twin = dataPath(concat("missed/", folder, "/right", extension)); isFile(twin)) {
        EXPECT_THAT(traceOf(twin).findings, Each(Field(&Finding::severity, Severity::Note)));
    }
}

INSTANTIATE_TEST_SUITE_P(, PublicBug, ValuesIn(kMissed),
                         [](const auto& each) { return std::string(each.param.folder); });

TEST(FrontEnd, ACauseReplacesItsSymptomsAtEveryStage) {
    for (const char* folder : {"text_shifted", "heap_undescribed", "lines_shifted"}) {
        const Trace trace =
            traceOf(dataPath(concat("missed/", folder, "/faulty.spv")), folder[0] == 'h' ? "none" : "ccp,compact-ids");
        EXPECT_THAT(withSeverity(trace.findings, Severity::Error), ElementsAre(Field(&Finding::healedAt, std::nullopt)))
            << folder;
    }
}

TEST(FrontEnd, LookAlikesPass) {
    scratchFile("shapes.h", "#ifndef SHAPES\n#define SHAPES\n#define DECLARE(n) float n = 1.0\n#endif\n");
    const Trace trace = traceFor({.input = scratchFile("a.comp", R"(#version 450
#extension GL_GOOGLE_include_directive : require
#include "shapes.h"
layout(binding = 0) buffer Sink { bool on; mat2x3 turn; float level; };
#if QUALITY > 1
layout(binding = 1) uniform Unused { float never; } unused;
#endif
float uncalled(float v) { float w = v; return w; }
void main()
{
    DECLARE(gain);
    vec3
        row
            = turn[1];
    bool flag = on;
#ifdef QUALITY
    float extra = 2.0;
#else
    int extra = 2;
#endif
    for (int i = 0; i < 2; ++i)
        gain += row[i] * extra;
#line 100
    float late = gain;
    if (false) late = 2.0;
    level = flag ? late : 0.0;
})"),
                                  .defines = {"QUALITY=1"},
                                  .passes = "none"});
    EXPECT_THAT(withSeverity(trace.findings, Severity::Warning), IsEmpty());
    for (const char* check :
         {"wrong-type", "wrong-scope", "shifted-lines", "never-described", "never-updated", "malformed-description"})
        EXPECT_THAT(found(trace, check), IsEmpty()) << check;
}

TEST(FrontEnd, AGlobalThatIsDescribedAsALocalIsDescribed) {
    const Trace trace = traceFor({.input = scratchFile("a.vs.hlsl", R"(static bool isOn = true;
float4 main() : SV_Position
{
    int level = isOn;
    return level;
})"),
                                  .passes = "none"});
    EXPECT_THAT(found(trace, "never-described"), IsEmpty());
}

TEST(FrontEnd, SourceThatIsUncertainIsLeftAloneAndTheReportSaysSo) {
    const std::string listing =
        traceOf(dataPath("missed/constant_undescribed/faulty.spv")).stages[0].snapshot->module.listing;
    const Trace trace =
        traceOf(scratchFile("a.spvasm", replaced(replaced(listing, "layout(local_size_x = 1) in;", "#if WHO_KNOWS"),
                                                 "weight;\n}\n", "weight;\n}\n#endif\n")));
    EXPECT_THAT(found(trace, "never-described"), IsEmpty());
    EXPECT_THAT(trace.info.remarks,
                Contains(HasSubstr("not checked against 7 lines of the source, from taps.comp:3 on")));
}

TEST(FrontEnd, AFinishedModulesCoverageIsAgainstItsSource) {
    const Trace whole = traceOf(dataPath("spirv/texture_param.dxc-fcgl.spv"), "optimize");
    EXPECT_THAT(whole.stages.front().variableCoverage, Optional(1.0));
    const Trace finished = traceOf(scratchFile("a.spv", whole.stages.back().snapshot->module.binary));
    EXPECT_THAT(finished.stages.front().variableCoverage, Optional(AllOf(Gt(0.2), Lt(0.99))));
    EXPECT_THAT(
        traceOf(dataPath("dxil/aggregates.O3.dxil")).variables,
        Contains(AllOf(Field(&VariableHistory::name, "turn"), Field(&VariableHistory::coverage, ElementsAre(0.0F)))));
}

TEST(FrontEnd, RecompilingSaysWhatTheLoadedModuleLacks) {
    EXPECT_THAT(
        traceFor({.input = dataPath("missed/constant_undescribed/faulty.spv"), .passes = "none", .recompile = true})
            .info.remarks.front(),
        HasSubstr("the loaded module has fewer locations for 'weight' of 'main'"));
}

TEST(FrontEnd, TwoCompilersAreEachOthersWitness) {
    const auto cameWith = [](const char* other) {
        const Request request{.input = dataPath("missed/matrix_pieces/spin.ps.hlsl"),
                              .passes = "none",
                              .checking = {Checking::Depth::Reruns}};
        const Comparison comparison = batch::compareSides(request, {{}, {dataPath(other)}}, {}).comparison;
        EXPECT_EQ(comparison.sides.back().notCompared, "");
        return found({.findings = comparison.differences.front().came}, "front-ends-disagree");
    };
    EXPECT_THAT(cameWith("missed/matrix_pieces/faulty.dxil"),
                ElementsAre(Field(&Finding::message, HasSubstr("'frame._12' shows"))));
    EXPECT_THAT(cameWith("missed/matrix_pieces/spin.ps.hlsl"), IsEmpty());
}

TEST(FrontEnd, AFaultThatNeedsTwoFilesIsReducedToTwo) {
    const repro::Reduction reduction = repro::reduce({.input = dataPath("missed/members_in_wrong_file/area_long.comp")},
                                                     {.check = "declared-in-wrong-file"}, {}, [](const auto&) {});
    EXPECT_THAT(reduction.smallest.files(), ElementsAre(Pair("shader.glsl", Not(HasSubstr("squared"))),
                                                        Pair("include1.h", HasSubstr("struct Disc"))));
    EXPECT_THAT(repro::bundleFiles(reduction), Contains(Field(&repro::BundleFile::name, "include1.h")));
}

constexpr std::string_view kExpecting = R"(#version 450
layout(location = 0) in float range;
layout(location = 0) out float haze;
void main()
{
    float idle = range * 3.0;
    int gear = 1;
    vec2 pair = vec2(0.5, 2.0);
    float near = range + 1.0; // EXPECTATION
    if (range < range)
        near = 7.0; // NEVER
    haze = near * pair.x * gear;
})";

std::vector<Finding> unmet(std::string_view expectation, const std::string& passes = "none",
                           std::string_view mark = "EXPECTATION") {
    return found(deepTraceFor({.input = scratchFile(
                                   "a.frag", replaced(std::string(kExpecting), mark, concat("expect: ", expectation))),
                               .passes = passes}),
                 "unmet-expectation");
}

TEST(Expectation, ThatHoldsIsSilentAndAnyOtherIsNamed) {
    EXPECT_THAT(unmet("gear == 1 && pair == (0.5, 2) && pair.y > 1.5 && gear != 1.5"), IsEmpty());
    EXPECT_THAT(unmet("gear == 2"),
                ElementsAre(AllOf(Field(&Finding::severity, Severity::Error),
                                  Field(&Finding::message, "'gear == 2' is expected at line 9, but 'gear' shows 1"))));
    EXPECT_THAT(unmet("gaer == 1"), ElementsAre(Field(&Finding::message, HasSubstr("'gaer' is not shown at all"))));
    EXPECT_THAT(unmet("gear is 1"), ElementsAre(Field(&Finding::message, HasSubstr("cannot be read"))));
    EXPECT_THAT(unmet("gear == 1", "none", "NEVER"),
                ElementsAre(Field(&Finding::message, HasSubstr("no run stops at that line"))));
}

TEST(Expectation, TheFirstStageToBreakItIsBlamedAndReduceKeepsIt) {
    EXPECT_THAT(unmet("idle > -100", "ssa-rewrite,eliminate-dead-code-aggressive"),
                ElementsAre(Field(&Finding::pass, "eliminate-dead-code-aggressive")));
    const repro::Reduction reduction =
        repro::reduce({.input = scratchPath("a.frag"), .passes = "ssa-rewrite,eliminate-dead-code-aggressive"},
                      {.check = "unmet-expectation"}, {}, [](const auto&) {});
    EXPECT_THAT(reduction.smallest.text,
                AllOf(HasSubstr("// expect: idle > -100"), HasSubstr("float idle ="), Not(HasSubstr("pair"))));
}

} // namespace
} // namespace passlens::test
