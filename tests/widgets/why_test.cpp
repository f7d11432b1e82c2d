#include "tests/widgets/window_fixture.h"

#include <QCheckBox>
#include <QContextMenuEvent>
#include <QMenu>
#include <QPushButton>

namespace passlens::test {
namespace {

using namespace testing;

TEST_F(Window, ARightClickOnAMemberSaysWhyAndRepairsIt) {
    open(dataPath("verdicts/drift.frag"));
    QTextCursor cursor = source()->document()->find("a *= c.w");
    cursor.setPosition(cursor.selectionStart());
    source()->setTextCursor(cursor);
    QContextMenuEvent event(QContextMenuEvent::Mouse, source()->cursorRect(cursor).center() + QPoint(3, 0), {});
    QApplication::sendEvent(source()->viewport(), &event);
    auto* const menu = qobject_cast<QMenu*>(QApplication::activePopupWidget());
    ASSERT_NE(menu, nullptr);
    EXPECT_EQ(menu->actions().front()->text(), "Why is 's.a' not shown here?");
    menu->actions().front()->trigger();
    menu->close();
    auto* const answer = child<QPlainTextEdit>("Answer");
    waitUntil([&] { return answer->toPlainText().contains("is lost"); });
    EXPECT_THAT(answer->toPlainText().toStdString(), HasSubstr("eliminate-dead-code-aggressive (stage 15)"));
    for (QPushButton* button : answer->window()->findChildren<QPushButton*>())
        if (button->text() == "Repair the debug info")
            button->click();
    waitForJob();
    EXPECT_THAT(rows("Changes"), Contains(AllOf(StartsWith("+ restored"), HasSubstr("'s.a' is back"))));
    EXPECT_THAT(label("Verdict"), HasSubstr("The repair leaves no error or warning, and takes variable coverage from"));
}

TEST_F(Window, AFindingAsksWhyAtALineThatLacksTheVariable) {
    open(examplePath("nested_inline.ps.hlsl"));
    click("Findings", "has no location");
    clickButton("Why");
    auto* const answer = child<QPlainTextEdit>("Answer");
    waitUntil([&] { return answer->toPlainText().contains("(stage "); });
    const Finding& finding = window.workspace().trace().findings.at(window.workspace().selection().finding);
    EXPECT_THAT(answer->toPlainText().toStdString(), HasSubstr(concat(finding.pass, " (stage ", finding.stage, ')')));
}

TEST_F(Window, AFindingAtADeclarationOffersNoQuestion) {
    scratchFile("lights.h", "\n\nstruct Light {\n    vec4 colour;\n};\n");
    open(scratchFile("lit.frag", R"(#version 450
#extension GL_GOOGLE_include_directive : require
#include "lights.h"
layout(binding = 0) uniform Block { Light light; };
layout(location = 0) out vec4 result;
void main() { result = light.colour; }
)"));
    click("Findings", "member 'colour'");
    EXPECT_TRUE(child<QPushButton>("Why")->isHidden());
}

TEST_F(Window, APassIsLeftOutAndPutBackByItsTickBox) {
    open(examplePath("nested_inline.ps.hlsl"));
    const auto passes = [this] { return window.workspace().trace().stages; };
    const Matcher<Stage> isIt = Field(&Stage::pass, "redundancy-elimination");
    tree("Passes")->model()->setData(find(tree("Passes"), "redundancy-elimination"), Qt::Unchecked, Qt::CheckStateRole);
    waitForJob();
    EXPECT_THAT(passes(), Each(Not(isIt)));
    const QList<QCheckBox*> boxes = tree("Passes")->parentWidget()->findChildren<QCheckBox*>();
    ASSERT_EQ(boxes.size(), 1);
    boxes.front()->click();
    waitForJob();
    EXPECT_THAT(passes(), Contains(isIt));
}

} // namespace
} // namespace passlens::test
