// What the model of RenderDoc does not read: other dialects, and some of the records that wait for their scope.
#include "core/explain/standing.h"
#include "core/report/step_report.h"
#include "tests/support/stepping.h"

namespace passlens::test {
namespace {

using namespace testing;
using stepper::Debuggee;
using stepper::Debugger;

TEST(RenderDoc, SaysThatItWouldNotReadAnotherDialectAndShowsNothing) {
    for (const auto& [name, dialect] : {std::pair("running/v102.spv", "NonSemantic.Shader.DebugInfo.102"),
                                        {"spirv/nested_inline.dxc-opencl100.spv", "OpenCL.DebugInfo.100"}}) {
        SCOPED_TRACE(name);
        const Inspection inspection = inspectionOf({.input = dataPath(name)});
        Debuggee model(runnableOf(inspection), {}, Debugger::RenderDoc);
        Debuggee exact(runnableOf(inspection), {}, Debugger::Exact);
        EXPECT_THAT(model.steps(), IsEmpty());
        EXPECT_THAT(textSteps(inspection.trace, 0, model),
                    AllOf(HasSubstr(dialect), Not(HasSubstr("No code has a line"))));
        EXPECT_THAT(jsonSteps(inspection.trace, 0, model), ContainsRegex(concat("\"not_read\": ?\"[^\"]*", dialect)));
        ASSERT_THAT(exact.steps(), Not(IsEmpty()));
        EXPECT_THAT(jsonSteps(inspection.trace, 0, exact), ContainsRegex("\"not_read\": ?null"));
    }
}

TEST(RenderDoc, IsNotAccusedOfMisreadingWhatItWouldNotRead) {
    const std::string text = shader(kMisreadings[0].body);
    const auto mismatchesIn = [](const std::string& assembly) {
        return found(deepTraceFor({.input = scratchFile("module.spvasm", assembly)}), "debugger-mismatch");
    };
    EXPECT_THAT(mismatchesIn(text), SizeIs(1));
    EXPECT_THAT(mismatchesIn(replaced(text, "DebugInfo.100", "DebugInfo.101")), IsEmpty());
    const std::string quoting = replaced(text, "#define TWICE", R"(// %1 = OpExtInstImport \"OpenCL.DebugInfo.100\" )");
    EXPECT_THAT(mismatchesIn(quoting), SizeIs(1));
}

/// The variables that have a value at the first stop on line 2.
std::vector<std::string> shownInCallee(const std::string& assembly) {
    Debuggee run(runnableOf(inspectStages({assembly})), {}, Debugger::RenderDoc);
    const auto step = std::ranges::find(run.steps(), 2U, [](const stepper::Step& each) { return each.at.line; });
    std::vector<std::string> names;
    for (const auto& [name, text] : shownAt(run, static_cast<Index>(step - run.steps().begin())))
        if (text != "not shown")
            names.push_back(name);
    return names;
}

TEST(RenderDoc, PassesOverTheWaitingRecordThatTakesThePlaceOfAnother) {
    const std::string pending = readBytes(dataPath("running/pending.spvasm"));
    EXPECT_THAT(shownInCallee(pending), ElementsAre("a"));
    const Inspection inspection = inspectStages({pending});
    const auto whyHidden = [&stage = *inspection.analyses[0]](const std::string& name) {
        return standingsAt(stage, explain::subjectOf(stage, false, {"p.hlsl", 2, name}, "test"), Debugger::RenderDoc)
            .at(0)
            .whyHidden;
    };
    EXPECT_EQ(whyHidden("a"), "");
    EXPECT_THAT(whyHidden("b"), HasSubstr("passes over"));
    // A second record of a takes the first away, so b is at the front.
    EXPECT_THAT(shownInCallee(replaced(pending, "%6 =", "%20 = OpExtInst %void %d DebugValue %va %y %e\n%6 =")),
                ElementsAre("b"));
    // Any later DebugScope takes more, and what it takes counts from where the record stands.
    for (const std::string next : {"%7 =", "%8 ="})
        EXPECT_THAT(shownInCallee(replaced(pending, next, "%20 = OpExtInst %void %d DebugScope %df %at\n" + next)),
                    ElementsAre("a", "b"))
            << next;
}

} // namespace
} // namespace passlens::test
