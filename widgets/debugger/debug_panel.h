// The debugger: runs the selected pass's Before and After in lockstep.
#pragma once

#include "core/stepper/lockstep.h"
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

class DebugPanel : public QWidget {
    Q_OBJECT

public:
    using Move = stepper::Lockstep::Move;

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
    struct Runs {
        std::unique_ptr<stepper::Lockstep> lockstep;
        std::unique_ptr<stepper::Debuggee> exact; ///< Of After, when the lockstep has a model's eyes.
    };

    static Runs runBoth(const Inspection& inspection, const std::array<Index, 2>& steps, stepper::Inputs inputs,
                        stepper::Debugger debugger, bool choosesSeed, const std::stop_token& stop);
    void layOut();
    void run();
    void showRun(Runs runs);
    void goTo(Index stop);
    void showFrame(int frame);
    void showOutputs();
    void showVisibility();
    void say(const QString& text, bool isTrouble = false);
    [[nodiscard]] bool hasStops() const { return lockstep_ != nullptr && !lockstep_->stops().empty(); }
    [[nodiscard]] stepper::Debugger debugger() const;

    Workspace& workspace_;
    QComboBox* eyes_;
    QLabel* status_;
    LocalsView* locals_;
    QTreeWidget* stack_;
    InputsView* inputs_;
    QTreeWidget* outputs_;
    QTreeWidget* visibility_;

    bool isActive_ = false;
    bool choosesSeed_ = true;
    std::unique_ptr<stepper::Lockstep> lockstep_;
    std::unique_ptr<stepper::Debuggee> exact_;
    Index stop_ = 0;
    std::array<std::optional<stepper::StepState>, 3> states_;
    std::optional<Finding> reproducing_;
    Background background_; // Last, so that its thread ends first.
};

} // namespace passlens::ui
