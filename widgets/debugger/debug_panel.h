// The debugger: runs the selected pass's Before and After side by side.
#pragma once

#include "core/debugger/debug_session.h"
#include "widgets/common/background.h"
#include "widgets/common/workspace.h"

#include <QWidget>

class QComboBox;
class QLabel;
class QTabWidget;
class QToolBar;
class QTreeWidget;

namespace passlens::ui {

class InputsView;
class LocalsView;
class WaveView;

class DebugPanel : public QWidget {
    Q_OBJECT

public:
    using Move = stepper::DebugSession::Move;

    explicit DebugPanel(Workspace& workspace);

    /// The caller adds the commands, which the menu has too.
    QToolBar* const toolbar;

    /// It runs only while it is active.
    void setActive(bool active);
    [[nodiscard]] bool isActive() const { return isActive_; }
    [[nodiscard]] bool isBusy() const { return background_.isBusy(); }
    void step(Move move, bool forwards);
    void runToCursor();
    void restart();
    /// Loads a finding's inputs and debugger, and stops where it shows.
    void reproduce(Index finding);

private:
    void layOut();
    void run();
    void showRun(std::unique_ptr<stepper::DebugSession> session);
    void goTo(Index stop);
    void showFrame(int frame);
    void showOutputs();
    void showInvocations();
    void showWave();
    void chooseInvocation(int index);
    void say(const QString& text, bool isTrouble = false);
    [[nodiscard]] bool hasStops() const { return session_ != nullptr && !session_->stops().empty(); }
    [[nodiscard]] stepper::Debugger debugger() const;

    Workspace& workspace_;
    QComboBox* debuggerChoice_;
    QComboBox* invocationChoice_;
    QComboBox* waveSizeChoice_;
    QLabel* status_;
    LocalsView* locals_;
    QTreeWidget* stack_;
    InputsView* inputs_;
    QTreeWidget* outputs_;
    WaveView* wave_;
    QTabWidget* tabs_;

    bool isActive_ = false;
    bool choosesSeed_ = true;
    std::unique_ptr<stepper::DebugSession> session_;
    Index stop_ = 0;
    std::array<std::optional<stepper::StepState>, 3> states_;
    std::optional<Finding> reproducing_;
    Background background_; // Last, so that its thread ends first.
};

} // namespace passlens::ui
