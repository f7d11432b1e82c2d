#include "tests/support/stepping.h"
#include "tests/widgets/window_fixture.h"
#include "widgets/debugger/debug_panel.h"

#include <QComboBox>
#include <QDialog>
#include <QTabWidget>
#include <QTreeWidget>

namespace passlens::test {
namespace {

using namespace testing;

class DebuggerWindow : public Window {
protected:
    void waitForRun() {
        waitUntil([this] { return !child<ui::DebugPanel>("Debugger")->isBusy(); });
    }

    std::uint32_t lineAfter(const char* keys) {
        press(keys);
        waitForRun();
        return window.workspace().debug.current.second;
    }

    void reproduce(const QString& finding) {
        press("Ctrl+Shift+D");
        waitForJob();
        click("Findings", finding);
        QTest::mouseClick(child<QAbstractButton>("Reproduce"), Qt::LeftButton);
        waitForRun();
    }
};

TEST_F(DebuggerWindow, StepsBothWaysByTheUsualKeys) {
    open(dataPath("spirv/control_flow.dxc-fcgl.spv"));
    EXPECT_EQ(lineAfter("F10"), 25U);
    EXPECT_EQ(lineAfter("F10"), 26U);
    source()->showLine(32);
    Q_EMIT source()->lineChosen(32);
    EXPECT_EQ(lineAfter("Ctrl+F10"), 32U);
    EXPECT_EQ(lineAfter("F11"), 5U);
    EXPECT_THAT(rows("Call stack"),
                IsSupersetOf({"classify|5 in control_flow.cs.hlsl", "main|32 in control_flow.cs.hlsl"}));
    EXPECT_EQ(lineAfter("Shift+F11"), 32U);
    EXPECT_EQ(lineAfter("F10"), 29U);
    EXPECT_EQ(lineAfter("Ctrl+Shift+F11"), 20U);
    press("F9");
    EXPECT_EQ(lineAfter("F5"), 20U);
    EXPECT_THAT(rows("Locals"), Contains(MatchesRegex(R"(amount\|int\|.*\|8\|.*)")));
    EXPECT_EQ(lineAfter("Shift+F5"), 20U);
    EXPECT_THAT(rows("Locals"), Contains(MatchesRegex(R"(amount\|int\|.*\|1\|.*)")));
    EXPECT_EQ(lineAfter("Shift+F10"), 19U);
}

TEST_F(DebuggerWindow, ShowsAVariableAcrossTheWaveAndStepsThroughAnyLane) {
    open(scratchFile("wave.comp", R"(#version 450
layout(local_size_x = 6) in;
layout(binding = 0) buffer Data { uint o[]; };
shared uint unwritten;
void main() {
    uvec2 pair = uvec2(gl_LocalInvocationIndex, 7);
    uint stale = unwritten;
    if (pair.x != 4)
        o[pair.x] = stale + pair.y;
})"));
    window.workspace().selectStage(0);
    lineAfter("F10");
    Q_EMIT child<QComboBox>("Invocation choice")->activated(5);
    waitForRun();
    while (lineAfter("F10") < 9) {
    }
    EXPECT_THAT(rows("Locals"), IsSupersetOf({StartsWith("pair|uvec2|"), StartsWith("stale|uint|")}));
    EXPECT_THAT(rows("Locals"), Contains(HasSubstr("|not modelled: 0")));
    child<QTabWidget>("Debugger tabs")->setCurrentIndex(2);
    child<QTreeWidget>("Locals")->setCurrentItem(child<QTreeWidget>("Locals")->topLevelItem(0));
    EXPECT_THAT(rows("Wave"), IsSupersetOf({"3|thread (3, 0, 0)|(3, 7)", "4|thread (4, 0, 0)|inactive"}));
    Q_EMIT child<QTreeWidget>("Wave")->itemActivated(child<QTreeWidget>("Wave")->topLevelItem(1), 0);
    waitUntil([this] { return child<QComboBox>("Invocation choice")->currentIndex() == 1; });
    EXPECT_THAT(rows("Locals"), Contains(HasSubstr("|(1, 7)")));
}

TEST_F(DebuggerWindow, AnEditedInputShowsInTheLocalsAndOnHover) {
    open(dataPath("dxil/texture_param.Od.dxil"));
    lineAfter("F10");
    child<QTreeWidget>("Inputs")->findItems("input.uv.x", Qt::MatchExactly).at(0)->setText(1, "4");
    waitForRun();
    EXPECT_EQ(lineAfter("F5"), 14U);
    ASSERT_TRUE(source()->find("scaled", QTextDocument::FindBackward));
    EXPECT_THAT(source()
                    ->describeExpression(source()->expressionAt(source()->cursorRect().center() - QPoint(9, 0)))
                    .toStdString(),
                StartsWith("float2 scaled = (8, "));
}

TEST_F(DebuggerWindow, ReproduceStopsAtAWrongValueAndMarksIt) {
    const std::string_view body =
        "Scope %d_main\nLine 11\n%p = OpFAdd %float %one %one\nValue %x %p\nLine 14\n%q = OpFMul %float %p %p";
    scratchFile("000-input.spvasm", shader(body));
    open(folderOf(scratchFile("001-fold.spvasm", shader(replaced(std::string(body), "%x %p", "%x %half")))));
    reproduce("after fold, at line 14, 'x' shows 0.5; it is 2.0 there");
    EXPECT_EQ(sourceLine(), "test.hlsl:14");
    EXPECT_THAT(currentRow("Locals"), StartsWith("x|float|2.0|≠ 0.5"));
}

TEST_F(DebuggerWindow, ARepairIsHeldToTheDeepChecksThatCameBefore) {
    open(examplePath("nested_inline.ps.hlsl"));
    press("Ctrl+Shift+D");
    waitForJob();
    click("Findings", "has no location");
    clickButton("Repair");
    waitForJob();
    EXPECT_TRUE(window.workspace().trace().generated);
    EXPECT_TRUE(window.workspace().trace().runs);
}

TEST_F(DebuggerWindow, AFindingThatTheDeepChecksDeselectCannotBeCutDown) {
    open(dataPath("spirv/texture_param.dxc-O3.spv"));
    press("Ctrl+Shift+D");
    window.workspace().selectFinding(0);
    waitForJob();
    ASSERT_EQ(window.workspace().selection().finding, kNone);
    press("Ctrl+B");
    EXPECT_THAT(window.findChildren<QDialog*>(), IsEmpty());
}

TEST_F(DebuggerWindow, AReloadComesBackToTheSameStage) {
    const std::string text = readBytes(examplePath("control_flow.cs.hlsl"));
    const std::string path = scratchFile("flow.cs.hlsl", text);
    open(path);
    press("Ctrl+3");
    window.workspace().selectStage(9);
    waitForRun();
    const std::shared_ptr<const Inspection> earlier = window.workspace().inspection();
    writeFile(path, text + "\n");
    waitUntil([&] { return window.workspace().inspection()->analyses.front() != earlier->analyses.front(); });
    waitForJob();
    EXPECT_EQ(window.workspace().selection().stageIndex, 9);
}

TEST_F(DebuggerWindow, SaysWhenRenderDocWouldNotReadTheDialect) {
    open(dataPath("running/v102.spv"));
    EXPECT_NE(lineAfter("Ctrl+D"), 0U);
    child<QComboBox>("Debugger choice")->setCurrentIndex(static_cast<int>(stepper::Debugger::RenderDoc));
    waitForRun();
    EXPECT_THAT(child<QLabel>("Debugger status")->text().toStdString(),
                HasSubstr("ignores this module's NonSemantic.Shader.DebugInfo.102"));
    EXPECT_EQ(child<QTreeWidget>("Locals")->topLevelItemCount(), 0);
}

TEST_F(DebuggerWindow, EachOfRenderDocsMisreadingsIsReproduced) {
    for (const Misreading& each : kMisreadings) {
        open(scratchFile(concat("case", &each - kMisreadings.data(), ".spvasm"), shader(each.body, each.declarations)));
        reproduce("RenderDoc would show");
        EXPECT_THAT(child<QComboBox>("Debugger choice")->currentText().toStdString(),
                    HasSubstr("a model of RenderDoc"));
        EXPECT_EQ(window.workspace().debug.current.second, each.line);
        EXPECT_THAT(currentRow("Locals"),
                    AllOf(StartsWith(each.variable), EndsWith(concat("|≠ ", each.shown, '|', each.right))));
    }
}

} // namespace
} // namespace passlens::test
