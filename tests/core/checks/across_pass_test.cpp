#include "tests/support/modules.h"

namespace passlens::test {
namespace {

using namespace testing;

std::string mainWith(std::string_view body, std::string_view declarations = {}, std::string_view functions = {}) {
    return shader(concat("FunctionDefinition %d_main %main\nScope %d_main\n", body), declarations, functions);
}

constexpr std::string_view kHelper = R"(
    %helper = OpFunction %float None %unary
    %argument = OpFunctionParameter %float
    %start = OpLabel
    FunctionDefinition %d_helper %helper
    Scope %d_helper
    Line 5
    Value %a %argument
    %20 = OpFMul %float %argument %argument
    OpReturnValue %20
    OpFunctionEnd)";

std::string calling(std::string_view marker = "Line 11") {
    return mainWith(concat(marker, "\n%1 = OpFunctionCall %float %helper %one\nScope %d_main\nLine 12\n%2 = OpFAdd "
                                   "%float %half %half\nLine 14\n%3 = OpFunctionCall %float %helper %2\nLine 16"),
                    "", kHelper);
}

std::string inlined() {
    return mainWith(R"(
        Scope %d_helper %at11
        Line 5
        Value %a %one
        %1 = OpFMul %float %one %one
        %resume = Scope %d_main
        Line 12
        %2 = OpFAdd %float %half %half
        Scope %d_helper %at14
        Line 5
        %record = Value %a %2
        %3 = OpFMul %float %2 %2
        Scope %d_main
        Line 16)",
                    "%at14 = InlinedAt 14 %d_main\n%at9 = InlinedAt 9 %d_main");
}

std::string withoutLine(const std::string& text, std::string_view start) {
    const std::size_t at = text.find(concat('\n', start));
    return text.substr(0, at) + text.substr(text.find('\n', at + 1));
}

TEST(Inlining, DoneRightHasNoFindingAndKeepsCoverage) {
    const Trace trace = inspectStages({calling(), inlined()}).trace;
    EXPECT_THAT(trace.findings, IsEmpty());
    EXPECT_EQ(trace.stages[1].variableCoverage, 1.0);
    EXPECT_EQ(trace.stages[0].variableInstances, 2);
    EXPECT_EQ(trace.stages[1].variableInstances, 2);
}

TEST(WrongInlinedAt, Fires) {
    const auto after = [](const std::string& text) { return foundIn({calling(), text}, "wrong-inlined-at"); };
    const auto says = [](const std::string& words) { return Contains(Field(&Finding::message, HasSubstr(words))); };
    EXPECT_THAT(after(replaced(inlined(), "DebugInlinedAt %u14", "DebugInlinedAt %u12")), says("main line 12"));
    EXPECT_THAT(after(replaced(inlined(), "%d_helper %at14", "%d_helper")), says("no inlined-at chain"));
    EXPECT_THAT(after(replaced(inlined(), "%d_helper %at14", "%d_helper %at11")), says("replaces the call on line 14"));
    EXPECT_THAT(after(withoutLine(inlined(), "%resume")), says("does not resume"));
}

TEST(WrongInlinedAt, IgnoresCallsWithoutAPlace) {
    EXPECT_THAT(
        foundIn({calling("NoLine"), replaced(inlined(), "%d_helper %at11", "%d_helper %at9")}, "wrong-inlined-at"),
        IsEmpty());
    EXPECT_THAT(foundIn({calling("NoScope"), replaced(inlined(), "%d_helper %at11", "%d_helper")}, "wrong-inlined-at"),
                IsEmpty());
}

TEST(WrongInlinedAt, IgnoresTwoCallsOnOneLine) {
    EXPECT_THAT(inspectStages({calling("Line 14"), replaced(inlined(), "DebugInlinedAt %u11", "DebugInlinedAt %u14")})
                    .trace.findings,
                IsEmpty());
}

TEST(LocationChanged, FiresOnceAndSaysWhenItHeals) {
    const std::string right =
        mainWith("Line 11\n%1 = OpFMul %float %one %one\nLine 12\n%2 = OpFAdd %float %1 %1\nLine 16");
    const std::string wrong =
        mainWith("Line 11\n%1 = OpFMul %float %one %one\nLine 14\n%2 = OpFAdd %float %1 %1\nLine 16");
    const std::vector<Finding> findings =
        foundIn({right, wrong, wrong, replaced(wrong, "%2 = OpFAdd %float %1 %1", "")}, "location-changed");
    ASSERT_THAT(findings, SizeIs(1));
    EXPECT_EQ(findings[0].message, "code of line 12 now claims line 14");
    EXPECT_EQ(findings[0].stage, 1);
    EXPECT_EQ(findings[0].healedAt, 3);
}

TEST(LocationChanged, LetsHoistedAndMergedCodeDropItsLine) {
    const std::string fork = "Line 11\nOpSelectionMerge %join None\nOpBranchConditional %yes %arm %join\n%arm = "
                             "OpLabel\nScope %d_main\nLine 12\n";
    const std::string generated = "%1 = OpFMul %float %one %half\n";
    const std::string rest = "%2 = OpFAdd %float %1 %1\nOpBranch %join\n%join = OpLabel\nScope %d_main\nLine 16";
    EXPECT_THAT(foundIn({mainWith(fork + generated + rest), mainWith(generated + fork + rest)}, "location-changed"),
                IsEmpty());
    EXPECT_THAT(foundIn({mainWith(concat("Line 11\n", generated,
                                         "Line 12\n%2 = OpFMul %float %one %half\n%3 = OpFAdd %float %1 %2")),
                         mainWith(concat(generated, "Line 12\n%3 = OpFAdd %float %1 %1"))},
                        "location-changed"),
                IsEmpty());
    EXPECT_THAT(
        foundIn({mainWith("Line 11\n" + generated + "Line 16"), mainWith(generated + "Line 16")}, "location-changed"),
        SizeIs(1));
}

constexpr std::string_view kUsesX =
    "Line 11\n%1 = OpFMul %float %one %half\n%record = Value %x %1\nLine 12\n%2 = OpFAdd %float %one %one\nLine 16";

/// The same, with a call that reads `value`.
std::string reading(std::string_view value, std::string_view body = kUsesX) {
    return mainWith(concat(body, "\n%9 = OpFunctionCall %float %helper ", value), "", kHelper);
}

std::vector<Severity> severitiesOfDropping(const std::string& before, const std::string& after) {
    std::vector<Severity> severities;
    for (const Finding& finding : foundIn({before, after}, "variable-dropped"))
        severities.push_back(finding.severity);
    return severities;
}

TEST(VariableDropped, WarnsWhileTheValueIsStillComputed) {
    const std::vector<Finding> findings =
        foundIn({reading("%1"), withoutLine(reading("%1"), "%record")}, "variable-dropped");
    ASSERT_THAT(findings, SizeIs(1));
    EXPECT_EQ(findings[0].severity, Severity::Warning);
    EXPECT_EQ(findings[0].message,
              "'x' of 'main' has no location on lines 12 to 16, though its value is still computed");
}

TEST(VariableDropped, NamesThePieceAndTheCopy) {
    const std::string both = reading(
        "%1", replaced(std::string(kUsesX), "%record = Value %x %1", "Value %pair %1 0\n%record = Value %pair %1 1"));
    EXPECT_THAT(foundIn({both, withoutLine(both, "%record")}, "variable-dropped"),
                ElementsAre(Field(&Finding::message, StartsWith("'pair.y' of"))));
    EXPECT_THAT(foundIn({calling(), withoutLine(inlined(), "%record")}, "variable-dropped"),
                ElementsAre(AllOf(Field(&Finding::variable, "a"), Field(&Finding::severity, Severity::Warning))));
    EXPECT_THAT(foundIn({inlined(), withoutLine(inlined(), "%record")}, "variable-dropped"),
                ElementsAre(Field(&Finding::inlinedAt, "main line 14")));
}

TEST(VariableDropped, IsANoteForADeadValue) {
    EXPECT_THAT(
        foundIn({mainWith(kUsesX), withoutLine(withoutLine(mainWith(kUsesX), "%record"), "%1 ")}, "variable-dropped"),
        ElementsAre(Field(&Finding::severity, Severity::Note)));
}

TEST(VariableDropped, IsANoteForAValueThatOnlyDeadCodeReads) {
    const std::string chain = reading("%2", concat(kUsesX, "\n%3 = OpFAdd %float %1 %1"));
    EXPECT_THAT(severitiesOfDropping(chain, withoutLine(chain, "%record")), ElementsAre(Severity::Note));
    const std::string read = reading("%3", concat(kUsesX, "\n%3 = OpFAdd %float %1 %1"));
    EXPECT_THAT(severitiesOfDropping(read, withoutLine(read, "%record")), ElementsAre(Severity::Warning));
}

TEST(VariableDropped, AsksTheSourceWhetherAConstantWasRead) {
    // The source reads x and not y, and the code uses the constant either way.
    for (const auto& [variable, severity] : {std::pair("%x", Severity::Warning), {"%y", Severity::Note}}) {
        const std::string module = reading(
            "%one", concat("Line 14\n%record = Value ", variable, " %one\n%2 = OpFAdd %float %one %one\nLine 16"));
        EXPECT_THAT(severitiesOfDropping(module, withoutLine(module, "%record")), ElementsAre(severity)) << variable;
    }
}

TEST(VariableDropped, InLlvmWarnsOnlyIfTheMemoryIsRead) {
    const std::string unread = R"(define float @main(float %c) !dbg !3 {
  %slot = alloca float
    #dbg_declare(ptr %slot, !5, !DIExpression(), !7)
  store float VALUE, ptr %slot, !dbg !7
  %loaded = load float, ptr %slot, !dbg !8
  ret float 0.0, !dbg !8
}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "main", scope: !1, file: !1, line: 1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DISubroutineType(types: !{})
!5 = !DILocalVariable(name: "kept", scope: !3, file: !1, line: 2, type: !6)
!6 = !DIBasicType(name: "float", size: 32, encoding: DW_ATE_float)
!7 = !DILocation(line: 2, scope: !3)
!8 = !DILocation(line: 3, scope: !3)
)";
    for (const char* value : {"%c", "0.0"}) {
        const std::string dead = replaced(unread, "VALUE", value);
        const std::string live = replaced(dead, "ret float 0.0", "ret float %loaded");
        EXPECT_THAT(severitiesOfDropping(dead, withoutLine(dead, "    #dbg")), ElementsAre(Severity::Note)) << value;
        EXPECT_THAT(severitiesOfDropping(live, withoutLine(live, "    #dbg")), ElementsAre(Severity::Warning)) << value;
    }
}

TEST(VariableDropped, IgnoresPromotionFromMemory) {
    const std::string inMemory = shader("%slot = OpVariable %p_float Function\nFunctionDefinition %d_main %main\nScope "
                                        "%d_main\nLine 11\nDeclare %x %slot\n" +
                                        replaced(std::string(kUsesX), "%record = Value %x %1", "OpStore %slot %1"));
    const Trace trace = inspectStages({inMemory, mainWith(kUsesX)}).trace;
    EXPECT_THAT(trace.findings, IsEmpty());
    EXPECT_EQ(trace.stages[1].variableCoverage, 1.0);
}

TEST(DescriptionDropped, Fires) {
    const std::string whole = mainWith(
        kUsesX,
        "%build = BuildIdentifier \"ff00\" 0\n%described = EntryPoint %d_main %unit \"compiler\" \"arguments\"");
    const auto without = [&](const std::string& text) { return foundIn({whole, text}, "description-dropped"); };
    const auto says = [](const std::string& words) { return ElementsAre(Field(&Finding::message, HasSubstr(words))); };
    EXPECT_THAT(without(replaced(whole, "%path %text", "%path")), says("text of test.hlsl"));
    EXPECT_THAT(without(withoutLine(whole, "%build")), says("build identifier"));
    EXPECT_THAT(without(withoutLine(whole, "%described")), says("entry point"));
    EXPECT_THAT(without(withoutLine(whole, "%y ")), says("declaration of 'y'"));
    EXPECT_THAT(without(withoutLine(whole, "%b ")), IsEmpty());     // Its function has no code.
    EXPECT_THAT(without(withoutLine(whole, "%inner ")), IsEmpty()); // Nor has its block.
}

TEST(RoundTripLoss, BlamesNoPassAndIgnoresFreshIds) {
    const std::string before = mainWith(kUsesX);
    const Trace trace = inspectStages({before, mainWith(replaced(std::string(kUsesX), "Line 16", "Line 16\nNoScope"))},
                                      Stage::Kind::Reload)
                            .trace;
    EXPECT_THAT(trace.findings, ElementsAre(AllOf(Field(&Finding::check, "round-trip-loss"),
                                                  Field(&Finding::pass, "load and save"), Field(&Finding::stage, 0))));
    EXPECT_THAT(inspectStages({before, replaced(before, "%record", "%9999")}, Stage::Kind::Reload).trace.stages,
                SizeIs(1));
}

} // namespace
} // namespace passlens::test
