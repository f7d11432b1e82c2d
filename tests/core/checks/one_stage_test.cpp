#include "tests/support/modules.h"

namespace passlens::test {
namespace {

using namespace testing;

constexpr std::string_view kStart =
    "FunctionDefinition %d_main %main\nScope %d_main\nLine 11\n%1 = OpFMul %float %one %one\n";

std::vector<Finding> in(std::string_view check, std::string_view body, std::string_view declarations = {},
                        std::string_view functions = {}) {
    return foundIn({shader(concat(kStart, body), declarations, functions)}, check);
}

auto one(Severity severity, const std::string& words) {
    return ElementsAre(AllOf(Field(&Finding::severity, severity), Field(&Finding::message, HasSubstr(words))));
}

std::string branch(std::string_view arm, std::string_view join) {
    return concat(
        "OpSelectionMerge %join None\nOpBranchConditional %yes %arm %join\n%arm = OpLabel\nScope %d_main\nLine 12\n",
        arm, "\nOpBranch %join\n%join = OpLabel\n", join);
}

TEST(Checks, ACorrectModuleHasNoFinding) {
    EXPECT_THAT(inspectStages({shader(concat(kStart, "Value %x %1\nScope %d_helper %at11\nLine 5\nValue %a %one\n%2 = "
                                                     "OpFMul %float %1 %1\nScope %d_main\nLine 16"))})
                    .trace.findings,
                IsEmpty());
}

TEST(InvalidModule, IsAnErrorUnlessItHeals) {
    const std::string valid = shader(kStart);
    const std::string invalid = replaced(valid, "OpFMul", "OpIMul");
    EXPECT_THAT(foundIn({valid, invalid, invalid}, "invalid-module"),
                AllOf(one(Severity::Error, "IMul"), Each(Field(&Finding::stage, 1))));
    EXPECT_THAT(foundIn({valid, invalid, valid}, "invalid-module"),
                AllOf(one(Severity::Note, "IMul"), Each(Field(&Finding::healedAt, Optional(2)))));
}

TEST(InvalidModule, DoesNotAccuseAPassOfWhatAnotherComplaintHid) {
    const std::string second = shader(concat(kStart, "%2 = OpIAdd %float %1 %1"));
    const Trace trace = inspectStages({replaced(second, "OpFMul", "OpIMul"), second}).trace;
    EXPECT_EQ(blameFor(trace.findings.back(), trace), "first seen after stage 1, pass1, and may be older");
}

TEST(DanglingReference, Fires) {
    EXPECT_THAT(in("dangling-reference", "Value %x %nowhere"), one(Severity::Error, "not defined"));
    EXPECT_THAT(in("dangling-reference", "Scope %t_float"), one(Severity::Error, "not a debug scope"));
    EXPECT_THAT(in("dangling-reference", "Declare %x %1"), one(Severity::Error, "not a variable"));
    EXPECT_THAT(in("dangling-reference", branch("%2 = OpFMul %float %1 %1", "Scope %d_main\nValue %x %2")),
                one(Severity::Error, "not always computed"));
}

TEST(DanglingReference, SharesAGroupWithTheValidatorsComplaint) {
    const Trace trace = inspectStages({shader(concat(kStart, "Declare %x %1"))}).trace;
    EXPECT_THAT(trace.findings, SizeIs(2));
    EXPECT_THAT(trace.groups, SizeIs(1));
}

TEST(DanglingReference, IgnoresNoneUndefForwardReferencesAndUnreachableCode) {
    EXPECT_THAT(in("dangling-reference", "Value %x %none\nValue %x %undefined"), IsEmpty());
    EXPECT_THAT(in("dangling-reference", "",
                   "%early = TypeArray %late 2\n%late = TypeVector %t_float 3\n%v = LocalVariable \"x\" %early %src 11 "
                   "1 %d_main 4"),
                IsEmpty());
    EXPECT_THAT(
        in("dangling-reference", "OpReturn\n%dead = OpLabel\nScope %d_main\nValue %x %2\n%2 = OpFMul %float %one %one"),
        IsEmpty());
}

TEST(MisplacedRecord, Fires) {
    EXPECT_THAT(in("misplaced-record", branch("", "Value %x %1\n%2 = OpPhi %float %1 %entry %one %arm")),
                one(Severity::Error, "before a phi"));
    EXPECT_THAT(
        in("misplaced-record", replaced(branch("", ""), "OpBranchConditional", "Value %x %1\nOpBranchConditional")),
        one(Severity::Error, "between a merge"));
    EXPECT_THAT(in("misplaced-record", "FunctionDefinition %d_main %main"), one(Severity::Error, "second"));
    EXPECT_THAT(foundIn({shader(branch("FunctionDefinition %d_main %main", ""))}, "misplaced-record"),
                one(Severity::Error, "outside the entry block"));
}

TEST(MisplacedRecord, AllowsWhatTheFormatDoes) {
    Snapshot lenient =
        *snapshotOf(shader(concat(kStart, branch("", "Value %x %1\n%2 = OpPhi %float %1 %entry %one %arm"))));
    lenient.recordsMayPrecedePhis = true;
    Inspector inspector;
    inspector.add({Stage::Kind::Input, "input", std::make_shared<const Snapshot>(lenient)});
    EXPECT_THAT(found(inspector.inspection().trace, "misplaced-record"), IsEmpty());
    EXPECT_THAT(
        in("misplaced-record", branch("", "OpLine %path 12 1\n%2 = OpPhi %float %1 %entry %one %arm\nValue %x %2")),
        IsEmpty());
}

TEST(VariableOutOfScope, GradesByHowFarOut) {
    EXPECT_THAT(in("variable-out-of-scope", "Value %a %1"),
                one(Severity::Error, "'a' of 'helper' is recorded in the scope of 'main'"));
    EXPECT_THAT(in("variable-out-of-scope", "NoScope\nValue %x %1"), one(Severity::Warning, "no scope"));
    EXPECT_THAT(in("variable-out-of-scope", "Value %inner %1"), one(Severity::Note, "outside the block"));
}

TEST(VariableOutOfScope, IgnoresInnerBlocksAndGlobalsMadeLocal) {
    EXPECT_THAT(in("variable-out-of-scope", "Scope %d_block\nValue %x %1"), IsEmpty());
    EXPECT_THAT(in("variable-out-of-scope", "NoScope\nValue %gain %1\nValue %once %1",
                   "%gain = LocalVariable \"gain\" %t_float %src 2 1 %unit 8\n%once = LocalVariable \"b\" %t_float "
                   "%src 5 1 %d_helper 8"),
                IsEmpty());
}

TEST(ForeignScope, Fires) {
    EXPECT_THAT(in("foreign-scope", "Scope %d_helper\nLine 5\n%2 = OpFMul %float %1 %1"),
                one(Severity::Error, "claims to be in 'helper'"));
    EXPECT_THAT(in("foreign-scope", "", "",
                   "%clone = OpFunction %void None %action\n%start = OpLabel\nFunctionDefinition %d_main "
                   "%clone\nOpReturn\nOpFunctionEnd"),
                one(Severity::Error, "share one description"));
}

TEST(ForeignScope, IgnoresWrappersUndescribedFunctionsAndGlobalsMadeLocal) {
    const std::string code = "Scope %d_main\nLine 11\n%1 = OpFMul %float %one %one";
    EXPECT_THAT(foundIn({shader("FunctionDefinition %setup %main\n" + code,
                                "%setup = Function \"__dxc_setup\" %t_main %src 9 1 %unit \"\" 3 10")},
                        "foreign-scope"),
                IsEmpty());
    EXPECT_THAT(foundIn({shader(replaced(code, "%d_main", "%d_helper"))}, "foreign-scope"), IsEmpty());
    EXPECT_THAT(in("foreign-scope", "Scope %d_helper\nValue %gain %1\nScope %d_main",
                   "%gain = LocalVariable \"gain\" %t_float %src 2 1 %unit 8"),
                IsEmpty());
}

TEST(PieceOutsideType, Fires) {
    EXPECT_THAT(in("piece-outside-type", "Value %pair %1 2"), one(Severity::Error, "'pair[2]' lies outside float2"));
    EXPECT_THAT(in("piece-outside-type", "Value %pair %1"), one(Severity::Error, "1 component"));
    EXPECT_THAT(in("piece-outside-type", "Value %hit %1 %e_gap", "%gap = Operation 9 32 32\n%e_gap = Expression %gap"),
                one(Severity::Error, "padding"));
}

TEST(PieceOutsideType, IgnoresItsLookAlikes) {
    const std::string declarations = R"(
        %deref = Operation 0
        %e_load = Expression %deref
        %t_bool = TypeBasic "bool" 32 2 0
        %flag = LocalVariable "flag" %t_bool %src 0 0 %d_main 4
        %t_double = TypeBasic "double" 64 3 0
        %wide = LocalVariable "wide" %t_double %src 0 0 %d_main 4
        %t_image = TypeComposite "@image" 0 %src 0 0 %unit "image" %none 3
        %image = LocalVariable "image" %t_image %src 0 0 %d_main 4
        %m_low = TypeMember "low" %t_float %src 0 0 0 12 3
        %m_high = TypeMember "high" %t_float %src 0 0 12 20 3
        %t_bits = TypeComposite "Bits" 1 %src 0 0 %unit "Bits" 32 3 %m_low %m_high
        %bits = LocalVariable "bits" %t_bits %src 0 0 %d_main 4)";
    const std::string body = concat("%slot = OpVariable %p_float2 Function\n", kStart, "%2 = OpIAdd %uint %u1 %u1\n");
    for (const char* record : {"Value %pair %slot %e_load", "Value %flag %u1", "Value %wide %1", "Value %image %1 3",
                               "Value %bits %u1", "Value %pair %1 %2"})
        EXPECT_THAT(foundIn({shader(body + record, declarations)}, "piece-outside-type"), IsEmpty()) << record;
}

TEST(PositionOutsideSource, Fires) {
    EXPECT_THAT(in("position-outside-source", "Line 99"), one(Severity::Error, "line 99 is past the end"));
    EXPECT_THAT(in("position-outside-source", "Line %src 10 10 1 3"), one(Severity::Error, "end column 3"));
    EXPECT_THAT(in("position-outside-source", "", "%far = LocalVariable \"far\" %t_float %src 99 1 %d_main 4"),
                one(Severity::Error, "line 99"));
    EXPECT_THAT(in("invalid-module", "Line 99"), IsEmpty()); // One cause is one finding.
}

TEST(PositionOutsideSource, IgnoresZeroTabsWideCharactersAndRenumberedFiles) {
    EXPECT_THAT(in("position-outside-source", "OpLine %path 0 0\nNoLine"), IsEmpty());
    EXPECT_THAT(
        foundIn({replaced(shader(concat(kStart, "Line %src 10 10 1 9")), "void main()\n{", "void main()\n{\t//日ö")},
                "position-outside-source"),
        IsEmpty());
    EXPECT_THAT(foundIn({replaced(shader(concat(kStart, "Line 500")), "    Hit hit;", "#line 500\n    Hit hit;")},
                        "position-outside-source"),
                IsEmpty());
}

std::string withInt64(std::string_view body, std::string_view declarations = {}) {
    const std::string text =
        shader(concat(kStart, "Value %x %huge\n", body),
               concat("%long = OpTypeInt 64 1\n%huge = OpConstant %long 5000000000\n", declarations));
    return "OpCapability Int64\n" + text;
}

TEST(DebugOnlyCapability, FiresUnlessSomethingElseNeedsIt) {
    EXPECT_THAT(foundIn({withInt64("")}, "debug-only-capability"),
                one(Severity::Error, "Int64 capability is needed only by debug info, for 'x'"));
    EXPECT_THAT(foundIn({withInt64("%2 = OpIAdd %long %huge %huge")}, "debug-only-capability"), IsEmpty());
    EXPECT_THAT(foundIn({withInt64("", "%image = OpTypeImage %uint 2D 0 0 0 2 R64ui")}, "debug-only-capability"),
                IsEmpty());
    EXPECT_THAT(foundIn({"OpCapability Int64Atomics\n" + withInt64("")}, "debug-only-capability"), IsEmpty());
}

TEST(LineOutsideFunction, FiresForAnotherFunctionsLineOrABlankOne) {
    EXPECT_THAT(in("line-outside-function", "Line 5"), one(Severity::Warning, "has line 5, which is in 'helper'"));
    EXPECT_THAT(in("line-outside-function", "Line 8"), one(Severity::Warning, "outside it"));
}

TEST(LineOutsideFunction, IgnoresMacrosInitialisersDefaultArgumentsAndWrappers) {
    EXPECT_THAT(in("line-outside-function", "Line 1"), IsEmpty());
    EXPECT_THAT(in("line-outside-function", "Line 2"), IsEmpty());
    EXPECT_THAT(foundIn({replaced(shader(concat(kStart, "Line 3")), "helper(float a)", "helper(float a = 1)")},
                        "line-outside-function"),
                IsEmpty());
    EXPECT_THAT(in("line-outside-function", "Scope %setup\nLine 5",
                   "%setup = Function \"__dxc_setup\" %t_main %src 9 1 %unit \"\" 3 10"),
                IsEmpty());
}

constexpr std::string_view kTwoInstructions =
    "%2 = OpFAdd %float %1 %1\n%3 = OpFAdd %float %2 %2\nScope %d_main\nLine 16";

TEST(MissingLocation, Fires) {
    EXPECT_THAT(in("missing-location", concat("NoLine\n", kTwoInstructions)),
                one(Severity::Warning, "2 instructions after line 11 have no line"));
    EXPECT_THAT(in("missing-location", concat("NoScope\n", kTwoInstructions)), one(Severity::Warning, "no scope"));
}

TEST(MissingLocation, IgnoresStructureWrappersAndLineZero) {
    EXPECT_THAT(
        in("missing-location",
           branch("",
                  "%2 = OpPhi %float %1 %entry %1 %arm\n%3 = OpPhi %float %1 %entry %1 %arm\nScope %d_main\nLine 16")),
        IsEmpty());
    EXPECT_THAT(foundIn({shader(concat("%1 = OpFMul %float %one %one\n", kTwoInstructions))}, "missing-location"),
                IsEmpty());
    EXPECT_THAT(in("missing-location", concat("NoLine\nOpLine %path 0 0\n", kTwoInstructions)), IsEmpty());
}

TEST(TwinVariables, FiresForTwoDeclarationsButNotForCopiesOrShadows) {
    const auto twin = [](std::string_view where) {
        return in("twin-variables", "Value %x %1\nScope %d_block\nValue %twin %1",
                  concat("%twin = LocalVariable \"x\" %t_float %src ", where, " 4"));
    };
    EXPECT_THAT(twin("14 22 %d_main"), one(Severity::Warning, "lines 11 and 14"));
    EXPECT_THAT(twin("11 11 %d_main"), IsEmpty());
    EXPECT_THAT(twin("13 21 %d_block"), IsEmpty());
}

TEST(DeclarationMismatch, FiresOnlyWhereTheNameCouldBeFound) {
    const auto declared = [](std::string_view name, int line, std::string_view from = "Hit hit;",
                             std::string_view to = "Hit hit;") {
        return foundIn(
            {replaced(shader(kStart, concat("%v = LocalVariable \"", name, "\" %t_float %src ", line, " 0 %d_main 4")),
                      from, to)},
            "declaration-mismatch");
    };
    EXPECT_THAT(declared("pair", 15),
                one(Severity::Warning, "'pair' is declared at line 12, but its description says line 15"));
    EXPECT_THAT(declared("this", 15), IsEmpty());
    EXPECT_THAT(declared("param.var.x", 15), IsEmpty());
    EXPECT_THAT(declared("made", 15, "Hit hit;", "Hit hit = TWICE(1);"), IsEmpty());
    EXPECT_THAT(declared("late", 15, "Hit hit;", "Hit hit,\nlate;"), IsEmpty());
    EXPECT_THAT(declared("a", 4), IsEmpty());
}

TEST(SourceMismatch, FiresForAMissingOrSecondText) {
    const std::string other = "%other = Source \"other.h\"";
    EXPECT_THAT(in("source-mismatch", "Line %other 1 1 0 0", other),
                one(Severity::Warning, "other.h has no embedded text"));
    EXPECT_THAT(in("source-mismatch", "", "%again = Source %path \"different\""),
                one(Severity::Warning, "embedded twice"));
}

TEST(SourceMismatch, IgnoresModesWithoutSourceAndRenumberedFiles) {
    const std::string text = shader(concat(kStart, "Line %other 1 1 0 0"), "%other = Source \"other.h\"");
    EXPECT_THAT(foundIn({replaced(text, "%path %text", "%path")}, "source-mismatch"), IsEmpty());
    EXPECT_THAT(foundIn({replaced(text, "Hit hit;\n}", "Hit hit;\n#line 1 \\\"other.h\\\"\n}")}, "source-mismatch"),
                IsEmpty());
}

TEST(IncompleteType, FiresForNoneButNotForATypedPointer) {
    const auto pointerTo = [](std::string_view target) {
        return in("incomplete-type", "",
                  concat("%t = TypePointer ", target, " 7 0\n%p = LocalVariable \"p\" %t %src 0 0 %d_main 4"));
    };
    EXPECT_THAT(pointerTo("%none"), one(Severity::Note, "'p' has a pointer with no target type"));
    EXPECT_THAT(pointerTo("%t_hit"), IsEmpty());
}

TEST(Checks, ThoseThatCannotRunAreListed) {
    const Trace trace = inspectStages({replaced(shader(kStart), "%path %text", "%path")}).trace;
    EXPECT_THAT(trace.skippedChecks,
                IsSupersetOf({FieldsAre("position-outside-source", "the module embeds no source text"),
                              FieldsAre("variable-dropped", "no pass ran")}));
}

} // namespace
} // namespace passlens::test
