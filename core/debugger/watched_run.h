// A machine, with a debugger's model watching it and a note of the calls that have led to where it is.
#pragma once

#include "core/analysis/call_stack.h"
#include "core/debugger/debugger_model.h"

namespace passlens::stepper {

/// A stage that is ready to run.
struct Runnable {
    std::shared_ptr<const StageAnalysis> stage;
    std::shared_ptr<const Executable> executable;
    std::shared_ptr<GroupRunCache> groupRuns = std::make_shared<GroupRunCache>();
    /// For `Debugger::RenderDocLive`, and for runs on the inputs that it was made with. The model then takes its
    /// version.
    std::shared_ptr<const Recording> recording;
};

class WatchedRun {
public:
    /// The first two must outlive this.
    WatchedRun(const Runnable& runnable, const Inputs& inputs, Debugger debugger, RunOptions options = {});

    const StageAnalysis& stage;
    Machine machine;
    const std::unique_ptr<DebuggerModel> debuggerModel;

    /// Runs one instruction.
    void advance();
    /// Whether a debugger that steps by lines stops before the next instruction.
    [[nodiscard]] bool isAtStop() const { return isAtStop_; }
    /// The same for a debugger that also stops at records. It is no place to judge values, which are half updated.
    [[nodiscard]] bool isAtShownStop() const { return isAtShownStop_; }
    /// The call path of a frame of the function that is running, or kNone.
    Index pathOf(Index frame) { return calls_.pathOf(frame); }
    /// The same at every stage, for the next instruction's line as reached by these calls.
    [[nodiscard]] Hash place() const { return place_; }

private:
    void look();

    CallStack calls_;
    Hash place_ = 0;
    Hash lastStop_ = 0;
    Hash lastShownStop_ = 0;
    bool isAtStop_ = false;
    bool isAtShownStop_ = false;
};

} // namespace passlens::stepper
