#include "core/inputs/saved_trace.h"
#include "core/report/html_report.h"
#include "core/report/report_series.h"
#include "core/support/files.h"
#include "core/support/output_files.h"
#include "widgets/common/text.h"
#include "widgets/listing/listing_panel.h"
#include "widgets/passes/pass_panel.h"
#include "widgets/window/banner.h"
#include "widgets/window/main_window.h"
#include "widgets/window/options_dialog.h"
#include "widgets/window/panel_area.h"
#include "widgets/window/preferences.h"
#include "widgets/window/request_bar.h"

#include <QApplication>
#include <QClipboard>
#include <QFileDialog>
#include <QLayout>
#include <QMenuBar>
#include <QMessageBox>

namespace passlens::ui {
namespace {

constexpr int kLowestZoom = -4;
constexpr int kHighestZoom = 20;

constexpr const char* kLegend = R"(<table cellspacing=4>
<tr><th align=left colspan=2>Findings
<tr><td>✖<td>Error: the debug info is invalid, or a debugger will say something false
<tr><td>▲<td>Warning: something was lost that could have been kept
<tr><td>◇<td>Note: an expected loss, or a portability hazard
<tr><th align=left colspan=2>Instructions
<tr><td>+ − ↕<td>Added, removed, moved
<tr><td>~<td>The same instruction with other operands
<tr><td>≠<td>The same code with different debug info
<tr><td>12 ↳2 shade<td>Line 12, inlined two deep, in the scope of shade
<tr><td><i>uv is %57</i><td>A record: from here on, the variable uv has this location
<tr><td>uv%57<td>The value %57, which holds uv
<tr><th align=left colspan=2>Source and history
<tr><td>∅<td>The line has lost its last code: at this pass if red, and earlier if grey
<tr><td>▼<td>The variable's coverage fell at this pass
<tr><th align=left colspan=2>Debugger
<tr><td>▶ ●<td>The line that is about to run; a breakpoint
<tr><td>≠ ✖<td>After shows another value than Before, or none
</table>)";

} // namespace

QAction* MainWindow::addCommand(QMenu* menu, const QString& text, const QKeySequence& keys,
                                const std::function<void()>& action, bool needsTrace) {
    QAction* command = menu->addAction(text, this, action);
    command->setObjectName(QString(text).remove(u'&').remove(u'…'));
    command->setShortcut(keys);
    command->setEnabled(!needsTrace);
    if (needsTrace)
        traceActions_ << command;
    return command;
}

QAction* MainWindow::makeFileMenuAndToolbar() {
    QMenu* menu = menuBar()->addMenu(tr("&File"));
    QAction* openAction = addCommand(menu, tr("&Open…"), QKeySequence::Open, [this] { browse(); }, false);
    addCommand(menu, tr("Open a &folder or a bundle…"), {}, [this] { browseFolder(); }, false);
    addCommand(menu, tr("Paste a compiler's comman&d line…"), {"Ctrl+Shift+O"}, [this] { pasteCommand(); }, false);
    QMenu* recent = menu->addMenu(tr("Open &recent"));
    recent->setObjectName("Recent");
    connect(recent, &QMenu::aboutToShow, this, [this, recent] {
        recent->clear();
        for (const QString& path : preferences::recentFiles())
            recent->addAction(withoutMnemonics(path), this, [this, path] { openFile(path); });
    });
    QAction* reload = addCommand(menu, tr("Re&load"), {"F5"}, [this] { reopen(request_); }, false);
    menu->addSeparator();
    const auto editCompileOptions = [this] {
        if (const std::optional<Request> edited = editOptions(request_, this))
            reopen(*edited);
    };
    QAction* options = addCommand(menu, tr("&Compile options…"), {"Ctrl+,"}, editCompileOptions, false);
    addCommand(menu, tr("Find &source in folder…"), {}, [this] { chooseSourceFolder(); });
    addCommand(menu, tr("Find &PDB…"), {}, [this] { choosePdb(); });
    QMenu* exports = makeExportMenu();
    menu->addMenu(exports);
    menu->addSeparator();
    addCommand(menu, tr("&Quit"), {"Ctrl+Q"}, [this] { close(); }, false);
    addToolBar(toolbar_ = new RequestBar(openAction, options, exports));
    return reload;
}

QMenu* MainWindow::makeExportMenu() {
    auto* menu = new QMenu(tr("&Export"), this);
    const auto addExport =
        [this, menu](const QString& text,
                     const std::function<std::pair<std::string, std::string>(const Trace&, Index)>& produce) {
            addCommand(menu, text, {}, [this, produce] {
                const auto [suffix, content] = produce(workspace_.trace(), workspace_.selection().stageIndex);
                const RunInfo info = workspace_.trace().info;
                const QString path =
                    QFileDialog::getSaveFileName(this, tr("Export"), toQt(concat(fileName(info.input), suffix)));
                if (!path.isEmpty())
                    guarded([&, &content = content] {
                        OutputFiles outputs(info.dependencies);
                        outputs.add(path.toStdString(), content);
                        outputs.commit();
                    });
            });
        };
    const auto stageSuffix = [](const Trace& trace, Index stageIndex, std::string_view extension) {
        return concat(".stage", trace.stages[stageIndex].number, '.', extension);
    };
    addExport(tr("Report as &text…"),
              [](const Trace& trace, Index) { return std::pair(".report.txt", textReport(trace, true)); });
    addExport(tr("Report as &JSON…"),
              [](const Trace& trace, Index) { return std::pair(".report.json", jsonReport(trace)); });
    addExport(tr("Report as &HTML…"),
              [this](const Trace&, Index) { return std::pair(".report.html", htmlReport(*workspace_.inspection())); });
    addExport(tr("Report as Mar&kdown…"),
              [](const Trace& trace, Index) { return std::pair(".report.md", markdownReport(trace)); });
    addExport(tr("Report as &SARIF…"), [](const Trace& trace, Index) {
        return std::pair(".sarif",
                         sarifOpening() + sarifResults(trace) + sarifEnding({digestOf(trace.info.input, trace)}, {}));
    });
    addExport(tr("The &whole trace, to open elsewhere…"),
              [](const Trace& trace, Index) { return std::pair(std::string(kTraceExtension), encodeTrace(trace)); });
    addCommand(menu, tr("&Copy the report"), {},
               [this] { QApplication::clipboard()->setText(toQt(textReport(workspace_.trace()))); });
    menu->addSeparator();
    addExport(tr("This stage as a &module…"), [stageSuffix](const Trace& trace, Index stageIndex) {
        const auto snapshot = trace.snapshotAt(stageIndex);
        return std::pair(stageSuffix(trace, stageIndex, extensionOf(snapshot->module.format)),
                         snapshot->module.bytes());
    });
    addExport(tr("This stage as a &dump…"), [stageSuffix](const Trace& trace, Index stageIndex) {
        return std::pair(stageSuffix(trace, stageIndex, "txt"), textDump(trace, stageIndex));
    });
    return menu;
}

void MainWindow::makeEditAndGoMenus() {
    QMenu* edit = menuBar()->addMenu(tr("&Edit"));
    addCommand(edit, tr("&Copy"), QKeySequence::Copy, [this] { panels_->copy(); }, false);
    addCommand(edit, tr("&Find…"), QKeySequence::Find, [this] { panels_->startFind(); });
    addCommand(edit, tr("Find &next"), {"F3"}, [this] { panels_->findNext(true); });
    addCommand(edit, tr("Find &previous"), {"Shift+F3"}, [this] { panels_->findNext(false); });
    QMenu* go = menuBar()->addMenu(tr("&Go"));
    addCommand(go, tr("Go to &line…"), {"Ctrl+G"}, [this] { panels_->askForLine(); });
    const auto addBothWays = [this, go](const QString& what, const QString& key,
                                        const std::function<void(bool)>& move) {
        go->addSeparator();
        addCommand(go, tr("Next %1").arg(what), {key}, [move] { move(true); });
        addCommand(go, tr("Previous %1").arg(what), {"Shift+" + key}, [move] { move(false); });
    };
    go->addSeparator();
    addCommand(go, tr("&Compare later passes with this stage"), {},
               [this] { workspace_.pinBefore(workspace_.selection().stageIndex); });
    addCommand(go, tr("Compare each pass with the one &before"), {}, [this] { workspace_.pinBefore(kNone); });
    addBothWays(tr("pass"), "F6", [this](bool forwards) { panels_->passes->selectNext(forwards); });
    addBothWays(tr("change"), "F7", [this](bool forwards) { panels_->selectNextChange(forwards); });
    addBothWays(tr("finding"), "F8", [this](bool forwards) { panels_->selectNextFinding(forwards); });
}

void MainWindow::addLayoutChoices(QMenu* menu) {
    TaskLayouts* const layouts = &panels_->layouts();
    auto* bar = new QToolBar;
    for (const auto& [task, text, keys] : {std::tuple(Task::Understand, tr("Understand a &finding"), "Ctrl+1"),
                                           {Task::Compare, tr("&Compare instructions"), "Ctrl+2"},
                                           {Task::Step, tr("&Step in the debugger"), "Ctrl+3"}}) {
        QAction* command = addCommand(menu, text, {keys}, [layouts, chosen = task] { layouts->choose(chosen); });
        command->setCheckable(true);
        command->setChecked(layouts->task() == task);
        command->setToolTip(tr("Lay the panels out for this (%1)").arg(keys));
        connect(layouts, &TaskLayouts::taskChanged, command,
                [command, own = task](Task now) { command->setChecked(now == own); });
        bar->addAction(command);
    }
    bar->layout()->setContentsMargins({});
    menuBar()->setCornerWidget(bar);
    QMenu* panels = menu->addMenu(tr("&Panels"));
    panels->addActions(panels_->panelSwitches());
    panels->menuAction()->setEnabled(false);
    traceActions_ << panels->menuAction();
    addCommand(menu, tr("Reset this &layout"), {}, [layouts] { layouts->reset(); });
    menu->addSeparator();
}

void MainWindow::makeViewMenu() {
    QMenu* menu = menuBar()->addMenu(tr("&View"));
    addLayoutChoices(menu);
    const auto addSwitch = [this, menu](const QString& text, const QKeySequence& keys, bool on,
                                        const std::function<void(bool)>& apply) {
        QAction* command = addCommand(menu, text, keys, [] {}, false);
        command->setCheckable(true);
        command->setChecked(on);
        connect(command, &QAction::toggled, this, apply);
    };
    addSwitch(tr("&Raw listing"), {"Ctrl+R"}, false, [this](bool raw) { workspace_.setRaw(raw); });
    addSwitch(tr("Show &unchanged passes"), {"Ctrl+U"}, false,
              [this](bool show) { panels_->passes->setFolding(!show); });
    addSwitch(tr("&Dark theme"), {}, currentTheme() == Theme::Dark, [this](bool dark) {
        preferences::setTheme(dark ? Theme::Dark : Theme::Light);
        applyTheme(preferences::theme());
        if (!workspace_.isOpen())
            return;
        workspace_.setRaw(workspace_.isRaw()); // Makes the panels choose their colours again.
        banner_->showTrace(workspace_.trace(), isBusy());
    });
    menu->addSeparator();
    addCommand(
        menu, tr("Zoom &in"), {}, [this] { setZoom(preferences::zoom() + 1); }, false)
        ->setShortcuts({{"Ctrl++"}, {"Ctrl+="}});
    addCommand(menu, tr("Zoom &out"), QKeySequence::ZoomOut, [this] { setZoom(preferences::zoom() - 1); }, false);
    addCommand(menu, tr("&Normal size"), {"Ctrl+0"}, [this] { setZoom(0); }, false);
}

void MainWindow::makeHelpMenu() {
    QMenu* menu = menuBar()->addMenu(tr("&Help"));
    addCommand(
        menu, tr("What the &marks mean"), QKeySequence::HelpContents,
        [this] { QMessageBox::about(this, tr("What the marks mean"), kLegend); }, false);
    addCommand(menu, tr("&Known faults…"), {}, [this] { showKnownFault({}); }, false);
    addCommand(
        menu, tr("&About PassLens"), {},
        [this] {
            QMessageBox::about(this, tr("About PassLens"),
                               tr("PassLens %1, a shader debug-info inspector.").arg(PASSLENS_VERSION));
        },
        false);
}

void MainWindow::setZoom(int zoom) {
    preferences::setZoom(std::clamp(zoom, kLowestZoom, kHighestZoom));
    panels_->setCodeFont(codeFont(preferences::zoom()));
}

} // namespace passlens::ui
