#include "core/analysis/instruction_text.h"
#include "tests/support/runs.h"

namespace passlens::test {
namespace {

using namespace testing;

std::string sample(std::string_view name) {
    return dataPath(concat("llvm/", name));
}

std::vector<std::string> recordsOf(const Snapshot& snapshot) {
    std::vector<std::string> texts;
    for (const Record& record : snapshot.records)
        texts.push_back(concat(pieceName(snapshot, record), " = ", describeBinding(record)));
    return texts;
}

TEST(Llvm, ACloneNeedsItsOwnSubprogram) {
    const Trace trace = traceOf(sample("bad_clone.ll"));
    ASSERT_THAT(trace.groups, SizeIs(1));
    const Finding& finding = trace.findings[trace.groups[0].findings[0]];
    EXPECT_EQ(finding.check, "foreign-scope");
    EXPECT_THAT(finding.message, HasSubstr("'offset' and 'offset_clone'"));
    EXPECT_THAT(finding.consequence, HasSubstr("clone needs its own subprogram"));
    EXPECT_THAT(trace.stages[0].snapshot->records, SizeIs(2)); // Nothing was stripped.
}

TEST(Llvm, ThePassThatMakesTheCloneIsBlamed) {
    const std::string cloned = readBytes(sample("bad_clone.ll"));
    const std::size_t clone = cloned.find("define spir_func i32 @offset_clone");
    const std::string single = cloned.substr(0, clone) + cloned.substr(cloned.find("!llvm.dbg.cu"));
    scratchFile("stages/000-input.ll", single);
    scratchFile("stages/9-innocent.ll", single);
    scratchFile("stages/10-specialise.ll", cloned);
    scratchFile("stages/11-later.ll", cloned);
    EXPECT_THAT(traceOf(scratchPath("stages")).findings,
                AllOf(Not(IsEmpty()), Each(Field(&Finding::pass, "specialise"))));
}

TEST(Llvm, APipelineHasAStageForEachChange) {
    const Trace trace = traceOf(sample("shapes.dxil.ll"), "default<O2>");
    EXPECT_THAT(trace.stages, IsSupersetOf({AllOf(Field(&Stage::pass, "sroa"), Field(&Stage::subject, "width")),
                                            AllOf(Field(&Stage::pass, "licm"), Field(&Stage::subject, "main")),
                                            AllOf(Field(&Stage::pass, "always-inline"), Field(&Stage::subject, ""))}));
    EXPECT_THAT(withSeverity(trace.findings, Severity::Error), IsEmpty());
    EXPECT_THAT(recordsOf(*trace.stages.back().snapshot),
                IsSupersetOf({ContainsRegex("^range.high = %"),
                              ContainsRegex(R"(^unusedSum = %.*, %.* \(arg 0, arg 1, plus\))"),
                              ContainsRegex(R"(\(plus [0-9]+\))")}));
    EXPECT_THAT(trace.stages[0].snapshot->files, Contains(AllOf(Field(&SourceFile::path, EndsWith("shapes.hlsl")),
                                                                Field(&SourceFile::origin, SourceFile::Origin::Disk))));
    EXPECT_THAT(errorFor({.input = sample("shapes.dxil.ll"), .passes = "sroa,nonsense"}), HasSubstr("nonsense"));
}

TEST(Llvm, KeepsWideConstantsAndFollowsPointersThatLoop) {
    EXPECT_THAT(recordsOf(*traceOf(sample("wide_constants.vulkan.ll"), "optimize").stages.back().snapshot),
                IsSupersetOf({StartsWith("big = constant "), StartsWith("exact = constant ")}));
    const Trace pointers = traceOf(sample("pointers.ll"));
    EXPECT_THAT(pointers.findings, IsEmpty());
    EXPECT_THAT(pointers.stages[0].snapshot->types,
                IsSupersetOf({Field(&Type::name, "void*"), Field(&Type::name, "Node*")}));
}

TEST(Llvm, UnderstandsIntrinsicsAndAssignments) {
    const std::string intrinsics =
        replaced(readBytes(sample("bad_clone.ll")), "#dbg_value(i32 %base, !9, !DIExpression(), !10)",
                 "call void @llvm.dbg.value(metadata i32 %base, metadata !9, metadata !DIExpression()), !dbg !10");
    const std::string text = replaced(intrinsics, "#dbg_value(i32 %base, !9, !DIExpression(), !10)", "") +
                             "declare void @llvm.dbg.value(metadata, metadata, metadata)\n";
    EXPECT_THAT(recordsOf(*snapshotOf(text)), ElementsAre("base = %base"));

    const Trace tracked = traceOf(sample("shapes.dxil.ll"), "declare-to-assign");
    EXPECT_THAT(tracked.stages.back().snapshot->module.listing, HasSubstr("#dbg_assign"));
    EXPECT_THAT(recordsOf(*tracked.stages.back().snapshot), Contains("total = constant 0"));
    EXPECT_THAT(traceOf(sample("shapes.dxil.ll"), "declare-to-assign,sroa").findings, IsEmpty());
}

TEST(Llvm, PaddingPiecesAndCodeThatInliningRulesOutAreNoFault) {
    const Trace trace = traceOf(sample("pruned.ll"), "function(sroa),cgscc(inline)");
    EXPECT_THAT(recordsOf(*trace.stages.back().snapshot), Contains(StartsWith("copy bits ")));
    EXPECT_THAT(found(trace, "piece-outside-type"), IsEmpty());
    EXPECT_THAT(found(trace, "variable-dropped"),
                ElementsAre(AllOf(Field(&Finding::variable, "doubled"), Field(&Finding::severity, Severity::Note))));
}

TEST(Llvm, ACrashingPassIsAFinding) {
    const Trace trace = traceOf(sample("pointers.ll"), "function(sroa),trigger-crash-module");
    EXPECT_THAT(found(trace, "pass-crashed"), ElementsAre(Field(&Finding::pass, "trigger-crash-module")));
    EXPECT_EQ(trace.stages[trace.lastStageIndex()].pass, "sroa");
}

TEST(Llvm, ItsPassesOnDxilAreLabelledAsItsOwn) {
    const Trace trace = traceOf(dataPath("dxil/control_flow.Od.dxil"), "optimize");
    EXPECT_EQ(trace.info.optimiser.name, "LLVM");
    EXPECT_THAT(trace.info.remarks, ElementsAre(HasSubstr("not DXC's")));
    EXPECT_GT(count(trace.stages), 2);
}

} // namespace
} // namespace passlens::test
