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
