#include "tests/support/dxil_text.h"
#include "tests/support/stepping.h"

namespace passlens::test {
namespace {

using namespace testing;

Trace checked(const std::vector<std::string>& stages) {
    Inspection inspection = inspectStages(stages);
    checkByRunning(inspection);
    return inspection.trace;
}

/// `x` is 1 from line 11 and 2 from line 12. `at13` and `at14` go ahead of those lines' code.
std::string counting(std::string_view at13, std::string_view at14 = {}) {
    return shader(concat(R"(
        Scope %d_main
        Line 11
        Value %x %one
        Line 12
        %two = OpFAdd %float %one %one
        )",
                         at13, R"(
        Line 13
        %four = OpFMul %float %two %two
        )",
                         at14, R"(
        Line 14
        %five = OpFAdd %float %four %one)"));
}

const std::string kRight = counting("Value %x %two");

TEST(WrongValue, ALingeringValueIsBlamedOnTheFirstPassThatShowsIt) {
    const Trace trace =
        checked({kRight, counting("Value %x %two", "Value %x %two"), counting(""), counting("", "Value %y %one")});
    EXPECT_THAT(
        summaries(found(trace, "wrong-value")),
        ElementsAre("error wrong-value @2 x: after pass2, at line 13, 'x' shows 1.0; it is 2.0 there (line 13 )"));
    EXPECT_FALSE(found(trace, "wrong-value").at(0).healedAt);
    EXPECT_THAT(found(trace, "debugger-mismatch"), IsEmpty());
}

TEST(WrongValue, AValueThatItNeverHoldsIsAnErrorThatALaterPassCanHeal) {
    EXPECT_THAT(found(checked({kRight, counting("Value %x %half"), kRight}), "wrong-value"),
                ElementsAre(AllOf(Field(&Finding::severity, Severity::Error), Field(&Finding::healedAt, 2))));
}

TEST(WrongValue, ARecordThatComesLateIsAWarning) {
    EXPECT_THAT(found(checked({kRight, counting("", "Value %x %two")}), "wrong-value"),
                ElementsAre(Field(&Finding::severity, Severity::Warning)));
}

TEST(WrongValue, IsFoundOnALineWhoseInstructionWasSplit) {
    const auto stage = [](std::string_view value, std::string_view code) {
        return shader(concat("%slot = OpVariable %p_float2 Function\nScope %d_main\nLine 11\nValue %x ", value,
                             "\nLine 12\n", code));
    };
    const Trace trace = checked({stage("%one", "%both = OpCompositeConstruct %float2 %one %one"),
                                 stage("%half", "%first = OpFNegate %float %one\n%second = OpFNegate %float %one")});
    EXPECT_THAT(found(trace, "wrong-value"),
                ElementsAre(Field(&Finding::message, HasSubstr("at line 12, 'x' shows 0.5; it is 1.0 there"))));
}

TEST(WrongValue, IsQuietForOptimisedOutUnsetAndRounded) {
    const std::string rounded =
        replaced(counting("Value %x %near"), "%half =", "%near = OpConstant %float 2.00001\n%half =");
    for (const std::string& later :
         {counting("Value %x %undefined"), counting("Value %x %two", "Value %y %half"), rounded})
        EXPECT_THAT(found(checked({kRight, later}), "wrong-value"), IsEmpty());
}

TEST(WrongValue, IsQuietWhereRoundingAloneCouldExplainIt) {
    const auto cancelling = [](std::string_view value) {
        return replaced(
            counting(concat("%sum = OpFAdd %float %huge %one\n%rest = OpFSub %float %sum %huge\nValue %x ", value)),
            "%half =", "%huge = OpConstant %float 1e9\n%half =");
    };
    EXPECT_THAT(found(checked({cancelling("%rest"), cancelling("%half")}), "wrong-value"), IsEmpty());
}

TEST(WrongValue, DebugInfoIsNotBlamedWhenTheOutputsDiffer) {
    const std::string right = traceOf(dataPath("spirv/texture_param.glslang.spv")).stages[0].snapshot->module.listing;
    const Trace trace = checked({right, replaced(right, "OpConstant %float 2\n", "OpConstant %float 3\n")});
    EXPECT_THAT(found(trace, "wrong-value"), IsEmpty());
    EXPECT_THAT(trace.info.remarks,
                ElementsAre(HasSubstr("stage 1, pass1 does not give the same results as that of stage 0: with seed")));
    EXPECT_THAT(trace.skippedChecks, Contains(Field(&SkippedCheck::check, "wrong-value")));
}

TEST(WrongValue, IsFoundInDxilToo) {
    const std::string right = traceOf(dataPath("dxil/nested_inline.Od.dxil")).stages[0].snapshot->module.listing;
    const Snapshot snapshot = *snapshotOf(right);
    const auto recordOf = [&](std::string_view piece) -> const Record& {
        return *std::ranges::find(snapshot.records, piece,
                                  [&](const Record& each) { return pieceName(snapshot, each); });
    };
    const std::string line(snapshot.text(snapshot.instructions[recordOf("halfway.z").instruction].text));
    const std::string wrong =
        replaced(right, line, replaced(line, recordOf("halfway.z").valueText, recordOf("halfway.x").valueText));
    EXPECT_THAT(found(checked({right, wrong}), "wrong-value"),
                ElementsAre(Field(&Finding::message, HasSubstr("at line 11, 'halfway.z' shows"))));
}

TEST(WrongValue, APassThatOnlyUncoversItIsNotSaidToCauseIt) {
    const auto stage = [](std::string_view first, std::string_view second) {
        return dxilShader(concat(first, "\n", second, "\n4: %sum = add i32 5, 6\n5: keep %sum"));
    };
    const std::string right = stage("3: %v = add i32 1, 2", "3: a = i32 %v");
    const std::string wrong = stage("3: %v = add i32 1, 3", "3: a = i32 %v");
    const std::string hidden = replaced(stage("3: a = i32 %v", ""), "  ret ", "  %v = add i32 1, 3\n  ret ");
    EXPECT_THAT(found(checked({right, wrong}), "wrong-value"), ElementsAre(Field(&Finding::mayBeOlder, false)));
    EXPECT_THAT(found(checked({right, hidden, wrong}), "wrong-value"),
                ElementsAre(AllOf(Field(&Finding::stage, 2), Field(&Finding::mayBeOlder, true))));
}

TEST(WrongValue, IsQuietWhereHoistedCodeRunsInATurnThatSkipsItsLine) {
    const auto loop = [](std::string_view aboveBranch, std::string_view inBranch) {
        return dxilShader(concat(R"(2: br label %head
            head:
            %i = phi i32 [ 0, %entry ], [ %next, %latch ]
            3: a = i32 %i
            3: %isSecond = icmp eq i32 %i, 1
            )",
                                 aboveBranch, R"(
            4: br i1 %isSecond, label %second, label %latch
            second:
            )",
                                 inBranch, R"(
            6: keep %triple
            6: br label %latch
            latch:
            7: %next = add i32 %i, 1
            7: br i1 %isSecond, label %done, label %head
            done:)"));
    };
    const Trace trace = checked({loop("", "5: %twice = add i32 %i, %i\n5: %triple = add i32 %twice, %i"),
                                 loop("5: %triple = mul i32 %i, 3", "")});
    EXPECT_THAT(found(trace, "wrong-value"), IsEmpty());
    EXPECT_THAT(trace.skippedChecks, Not(Contains(Field(&SkippedCheck::check, "wrong-value"))));
}

TEST(WrongValue, TheCorpusHasNoneAndEveryLineIsReached) {
    for (const char* name :
         {"aggregates", "control_flow", "discard", "modern", "nested_inline", "reduction", "texture_param"}) {
        Inspection inspection =
            inspectionOf({.input = dataPath(concat("spirv/", name, ".dxc-fcgl.spv")), .passes = "optimize"});
        checkByRunning(inspection);
        EXPECT_THAT(found(inspection.trace, "wrong-value"), IsEmpty()) << name;
        EXPECT_THAT(inspection.trace.runs, Optional(Field(&Runs::unreached, IsEmpty()))) << name;
        EXPECT_THAT(inspection.trace.info.remarks, IsEmpty()) << name;
    }
}

TEST(DeepChecks, LinesThatNoRunReachedAreListed) {
    const Trace trace =
        deepTraceFor({.input = scratchFile(
                          "rare.ps.hlsl",
                          "int n;\nfloat4 main() : SV_Target {\n if (n * 2 == 12345)\n  return 1;\n return 0;\n}\n")});
    EXPECT_THAT(trace.runs, Optional(Field(&Runs::unreached, ElementsAre(Field(&Place::line, 4)))));
}

TEST(DebuggerMismatch, EachOfRenderDocsIsFoundInAModuleThatIsRight) {
    for (const Misreading& each : kMisreadings) {
        const Trace trace = checked({shader(each.body, each.declarations)});
        EXPECT_THAT(withSeverity(trace.findings, Severity::Error), IsEmpty());
        EXPECT_THAT(
            found(trace, "debugger-mismatch"),
            ElementsAre(
                AllOf(Field(&Finding::message, concat("at line ", each.line, ", RenderDoc would show '", each.variable,
                                                      "' as ", each.shown, "; it is ", each.right, " there")),
                      Field(&Finding::consequence, AllOf(HasSubstr(each.reason), HasSubstr("a model of"))))));
    }
    EXPECT_THAT(found(checked({kRight}), "debugger-mismatch"), IsEmpty());
}

TEST(DebugChangesCode, RecordsThatKeepABranchAliveAreFound) {
    const Trace trace = deepTraceFor({.input = dataPath("spirv/discard.dxc-fcgl.spv"), .passes = "optimize"});
    EXPECT_THAT(found(trace, "debug-changes-code"),
                ElementsAre(AllOf(Field(&Finding::message, HasSubstr("12 blocks with debug info, 9 without")),
                                  Field(&Finding::pass, "eliminate-dead-code-aggressive"))));
    EXPECT_THAT(found(trace, "nondeterministic"), IsEmpty());
}

TEST(DebugChangesCode, IsQuietWhenOnlyIdsAndConstantsDiffer) {
    for (const char* name : {"spirv/nested_inline.glslang.spv", "llvm/shapes.dxil.ll"}) {
        const Trace trace = deepTraceFor({.input = dataPath(name), .passes = "optimize"});
        EXPECT_THAT(found(trace, "debug-changes-code"), IsEmpty()) << name;
        EXPECT_THAT(trace.skippedChecks,
                    Each(Field(&SkippedCheck::check, AllOf(Ne("debug-changes-code"), Ne("nondeterministic")))))
            << name;
    }
}

TEST(Nondeterministic, AnOptimiserThatVariesIsBlamedWhereItFirstDoes) {
    const std::string marker = scratchPath("has-run");
    const std::string script = concat("[ \"$1\" = --version ] && exit\n[ -e '", marker, "' ] && cat '",
                                      dataPath("logs/texture_param.spirv-opt-2025.4.log"), "' >&2 && exit\ntouch '",
                                      marker, "'\ncat '", examplePath("texture_param.spirv-opt-2025.1.log"), "' >&2\n");
    const Trace trace = deepTraceFor({.input = dataPath("spirv/texture_param.glslang.spv"),
                                      .passes = "legalize",
                                      .spirvOpt = scratchProgram("spirv-opt", script)});
    EXPECT_THAT(found(trace, "nondeterministic"), ElementsAre(AllOf(Field(&Finding::severity, Severity::Error),
                                                                    Field(&Finding::stage, AllOf(Gt(0), Le(9))))));
}

} // namespace
} // namespace passlens::test
