#include "tests/support/runs.h"
#include "tests/widgets/window_fixture.h"
#include "widgets/debugger/debug_panel.h"
#include "widgets/debugger/inputs_view.h"

#include <QFileDialog>
#include <QMenu>
#include <QTimer>
#include <QTreeWidget>

namespace passlens::test {
namespace {

using namespace testing;

class InputsList : public Window {
protected:
    void waitForRun() {
        waitUntil([this] { return !child<ui::DebugPanel>("Debugger")->isBusy(); });
    }

    void debug(std::string_view shader) {
        open(dataPath(concat("values/", shader)));
        press("F10");
        waitForRun();
    }

    /// With the entry of the Load menu that starts like this.
    void load(const QString& entry, std::string_view file) {
        auto* menu = window.findChild<ui::InputsView*>()->findChild<QMenu*>();
        Q_EMIT menu->aboutToShow();
        QTimer::singleShot(0, &window, [path = QString::fromStdString(dataPath(concat("values/", file)))] {
            auto* dialog = qobject_cast<QFileDialog*>(QApplication::activeModalWidget());
            dialog->findChild<QLineEdit*>("fileNameEdit")->setText(path);
            static_cast<QDialog*>(dialog)->accept();
        });
        for (QAction* action : menu->actions())
            if (action->text().startsWith(entry))
                action->trigger();
        waitForRun();
    }
};

TEST_F(InputsList, ATableIsLoadedByNameOrRefused) {
    debug("buf.cs.hlsl");
    load("P ", "cb.csv");
    EXPECT_THAT(rows("Inputs"), IsSupersetOf({"gain|2.0", "off.y|0.25"}));
    load("P ", "cb3.csv");
    EXPECT_THAT(label("Debugger status"), HasSubstr("cb3.csv: line 2: 'n/a', for 'gain', is not a number"));
    load("Values", "sorted-csv.json");
    EXPECT_THAT(rows("Inputs"), IsSupersetOf({"gain|1.0", "bones[0].pos.y|2.25"}));
}

TEST_F(InputsList, ATableMayNameAMemberThatAPassHasRemoved) {
    const std::string shader = dataPath("values/dead.frag");
    scratchFile("000-input.spv", traceOf(shader, "none").stages.front().snapshot->module.binary);
    open(folderOf(scratchFile("001-size.spv", traceOf(shader, "size").stages.back().snapshot->module.binary)));
    click("Passes", "size");
    press("F10");
    waitForRun();
    load("U ", "dead.csv");
    EXPECT_THAT(rows("Inputs"), ElementsAre("gain|2.0"));
}

TEST_F(InputsList, ANumberThatDoesNotFitIsTakenBack) {
    debug("seed.hlsl");
    const auto before = rows("Inputs");
    child<QTreeWidget>("Inputs")->topLevelItem(0)->setText(1, "-1");
    EXPECT_EQ(label("Debugger status"), "'-1' is out of range for a 32-bit unsigned integer.");
    EXPECT_EQ(rows("Inputs"), before);
}

} // namespace
} // namespace passlens::test
