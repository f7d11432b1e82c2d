#include "core/report/known_faults.h"
#include "tests/widgets/window_fixture.h"

#include <QMenu>
#include <QTabBar>
#include <QToolButton>

namespace passlens::test {
namespace {

using namespace testing;

class Layout : public Window {
protected:
    QDockWidget* dock(const QString& title) { return child<QDockWidget>(title + " panel"); }
    void openLostMember() {
        open(scratchFile("light.frag", knownFaultNamed("dead-store-takes-member")->files.front().text));
    }
};

TEST_F(Layout, OnALaptopTheSourceHasEightyColumnsAndPassNamesAreWhole) {
    window.resize(1920, 1080);
    open(examplePath("nested_inline.ps.hlsl"));
    window.resize(1366, 768);
    reveal(source());
    ASSERT_LE(window.width(), 1366);
    EXPECT_GE(source()->viewport()->width(), source()->fontMetrics().horizontalAdvance(QString(80, u'0')));
    const auto* passes = child<QTreeView>("Passes");
    for (int row = 0; row < passes->model()->rowCount(); ++row)
        EXPECT_LE(passes->sizeHintForIndex(passes->model()->index(row, 0)).width(), passes->columnWidth(0))
            << rowText(passes->model()->index(row, 0));
}

TEST_F(Layout, EachTaskHasItsOwnPanelsAndRemembersTheUsersChanges) {
    openLostMember();
    EXPECT_FALSE(dock("Instructions")->isVisible());
    dock("Explanation")->close();
    dock("Passes")->setFloating(true);
    press("Ctrl+2");
    EXPECT_TRUE(dock("Instructions")->isVisible());
    EXPECT_FALSE(dock("Passes")->isFloating());
    press("Ctrl+3");
    EXPECT_TRUE(dock("Debugger")->isVisible());
    child<QAction>("Understand a finding")->trigger();
    EXPECT_FALSE(dock("Debugger")->isVisible());
    EXPECT_FALSE(dock("Explanation")->isVisible());
    EXPECT_TRUE(dock("Passes")->isFloating());
    child<QAction>("Reset this layout")->trigger();
    EXPECT_TRUE(dock("Explanation")->isVisible());
    EXPECT_FALSE(dock("Passes")->isFloating());
}

TEST_F(Layout, AnotherTaskLeavesTheFocusInThePanels) {
    open(examplePath("nested_inline.ps.hlsl"));
    tree("Passes")->setFocus();
    press("Ctrl+2");
    EXPECT_EQ(window.focusWidget(), tree("Passes"));
    child<QAbstractItemView>("After")->setFocus();
    press("Ctrl+1");
    EXPECT_TRUE(child<QWidget>("Source panel")->isAncestorOf(window.focusWidget()));
}

TEST_F(Layout, ManyFilesKeepTheirWholeNamesAndAreListed) {
    std::string includes;
    std::string sum = "0";
    for (int file = 0; file < 9; ++file) {
        scratchFile(concat("PixelPacking_Format", file, ".hlsli"), concat("float f", file, "() { return 1; }\n"));
        includes += concat("#include \"PixelPacking_Format", file, ".hlsli\"\n");
        sum += concat(" + f", file, "()");
    }
    open(scratchFile("many.ps.hlsl", concat(includes, "float4 main() : SV_Target { return ", sum, "; }\n")));
    const QTabBar& tabs = *child<QTabWidget>("Source")->tabBar();
    ASSERT_EQ(tabs.count(), 10);
    for (int tab = 0; tab < tabs.count(); ++tab)
        EXPECT_GT(tabs.tabRect(tab).width(), tabs.fontMetrics().horizontalAdvance(tabs.tabText(tab)));
    QMenu* const list = child<QToolButton>("Source files")->menu();
    Q_EMIT list->aboutToShow();
    list->actions().back()->trigger();
    EXPECT_EQ(fileName(source()->path()), list->actions().back()->text().toStdString());
}

TEST_F(Layout, AFindingNamesTheLostMemberAndItsRemedyIsOneClick) {
    openLostMember();
    EXPECT_THAT(child<QTextBrowser>("Explanation")->toPlainText().toStdString(),
                AllOf(HasSubstr("will not show 'light.tint'"), HasSubstr("a known fault")));
    clickButton("Repair");
    waitForJob();
    EXPECT_THAT(rows("Changes"), Contains(HasSubstr("light")));
}

TEST_F(Layout, TheStartPageOpensAKnownFault) {
    clickButton("Show known faults");
    click("Known faults", "Members of an included struct");
    EXPECT_THAT(child<QTextBrowser>("Known fault")->toPlainText().toStdString(), HasSubstr("disc.glsl"));
    clickButton("Open this shader");
    waitForJob();
    EXPECT_THAT(rows("Findings"), Contains(HasSubstr("declared-in-wrong-file")));
}

} // namespace
} // namespace passlens::test
