// The Debug menu, whose commands are the debugger's toolbar too, and the deep checks.
#include "core/driver/driver.h"
#include "core/support/files.h"
#include "widgets/debugger/debug_panel.h"
#include "widgets/window/main_window.h"
#include "widgets/window/panel_area.h"
#include "widgets/window/request_bar.h"

#include <QMenuBar>
#include <QToolBar>

namespace passlens::ui {

void MainWindow::makeDebugMenu(QAction* reload) {
    using Move = DebugPanel::Move;
    DebugPanel* const debugger = panels_->debugger;
    QMenu* menu = menuBar()->addMenu(tr("&Debug"));
    QAction* toggle = addCommand(menu, tr("&Debugger"), {"Ctrl+D"}, [] {});
    toggle->setCheckable(true);
    toggle->setToolTip(tr("Step through Before and After on the CPU (Ctrl+D)"));
    menu->addSeparator();
    // The first use of any of these opens the debugger at its first line.
    const auto addStep = [=, this](const QString& text, const QString& label, const QKeySequence& keys,
                                   const std::function<void()>& action) {
        QAction* command =
            addCommand(menu, text, keys, [=] { debugger->isActive() ? action() : toggle->setChecked(true); });
        command->setIconText(label);
        command->setToolTip(command->objectName() + " (" + keys.toString(QKeySequence::NativeText) + ')');
        debugger->toolbar->addAction(command);
        return command;
    };
    const auto addMove = [=](const QString& text, const QString& label, const QKeySequence& keys, Move move,
                             bool forwards) {
        return addStep(text, label, keys, [=] { debugger->step(move, forwards); });
    };
    addStep(tr("&Restart"), tr("Restart"), {"Ctrl+Shift+F5"}, [debugger] { debugger->restart(); });
    addMove(tr("Run bac&kwards"), tr("◀◀ Run"), {"Shift+F5"}, Move::Continue, false);
    addMove(tr("Step &back over"), tr("◀ Over"), {"Shift+F10"}, Move::Over, false);
    addMove(tr("Step back i&nto"), tr("◀ Into"), {"Ctrl+Shift+F11"}, Move::Into, false);
    menu->addSeparator();
    debugger->toolbar->addSeparator();
    addMove(tr("Step &into"), tr("Into ▶"), {"F11"}, Move::Into, true);
    addMove(tr("Step &over"), tr("Over ▶"), {"F10"}, Move::Over, true);
    addMove(tr("Step o&ut"), tr("Out ▶"), {"Shift+F11"}, Move::Out, true);
    addStep(tr("Run to &cursor"), tr("To cursor"), {"Ctrl+F10"}, [debugger] { debugger->runToCursor(); });
    QAction* resume = addMove(tr("Con&tinue"), tr("Run ▶▶"), {"F5"}, Move::Continue, true);
    resume->setShortcut({});
    menu->addSeparator();
    debugger->toolbar->addSeparator();
    QAction* breakpoint = addCommand(menu, tr("Toggle break&point"), {"F9"}, [this] {
        workspace_.debug.toggleBreakpoint({workspace_.selection().file, workspace_.selection().line});
    });
    breakpoint->setIconText(tr("Breakpoint"));
    breakpoint->setToolTip(tr("Set or clear a breakpoint on the selected line (F9, or a click in the margin)"));
    debugger->toolbar->addAction(breakpoint);
    menu->addSeparator();
    addCommand(menu, tr("Run the d&eep checks"), {"Ctrl+Shift+D"}, [this] { runDeepChecks(false); });
    addCommand(menu, tr("Run the deep checks with the insta&lled RenderDoc"), {}, [this] { runDeepChecks(true); });

    connect(toggle, &QAction::toggled, this, [=, this](bool on) {
        // F5 continues while there is something to continue.
        (on ? reload : resume)->setShortcut({});
        (on ? resume : reload)->setShortcut({"F5"});
        if (on)
            panels_->layouts().choose(Task::Step);
        else
            panels_->layouts().leave(Task::Step);
    });
    connect(&panels_->layouts(), &TaskLayouts::taskChanged, toggle,
            [toggle](Task task) { toggle->setChecked(task == Task::Step); });
    connect(&workspace_.debug, &DebugState::deepChecksRequested, this, [this] { runDeepChecks(false); });
    connect(&workspace_.debug, &DebugState::reproduceRequested, this, [=](Index finding) {
        toggle->setChecked(true);
        debugger->reproduce(finding);
    });
}

void MainWindow::runDeepChecks(bool asksRenderDoc) {
    if (isBusy() || !workspace_.isOpen())
        return;
    // From the trace as it was before any earlier deep checks.
    if (shallow_ == nullptr || shallow_->analyses.front() != workspace_.inspection()->analyses.front())
        shallow_ = workspace_.inspection();
    workspace_.debug.checkedInputs = workspace_.debug.inputs;
    userNavigated_ = false;
    toolbar_->setBusy(true);
    Request request = shown_;
    request.checking = {Checking::Depth::Reruns,
                        {},
                        std::make_shared<const stepper::Inputs>(workspace_.debug.inputs),
                        true,
                        asksRenderDoc};
    jobs_.startWork(
        [inspection = shallow_, request](const std::stop_token& stop) {
            Inspection checked = *inspection;
            try {
                checkFurther(checked, request, stop);
            } catch (const UserError&) {
                if (!stop.stop_requested())
                    throw;
            }
            checked.trace.openingFinding = kNone;
            return stop.stop_requested() ? *inspection : checked;
        },
        false);
}

} // namespace passlens::ui
