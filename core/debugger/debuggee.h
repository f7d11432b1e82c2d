// One run of one stage as a debugger shows it. Any step can be looked at, in any order.
#pragma once

#include "core/debugger/watched_run.h"

#include <functional>

namespace passlens::stepper {

/// The line or the stack has changed, and this instruction is about to run.
struct Step {
    Time time = 0;
    Index instruction = kNone;
    Index depth = 0; ///< Of the stack, inlined calls included.
    Position at;
    Hash place = 0;
};

struct VariableState {
    std::string name; ///< One that another hides has its line added: "value@27".
    Index type = kNone;
    std::vector<DisplayedValue> scalars;
};

struct FrameState {
    StackFrame frame;
    std::vector<VariableState> variables;
};

struct StepState {
    std::vector<FrameState> frames; ///< From the innermost out.
    std::vector<VariableState> globals;
};

/// Calls `visit` with "hit.normal.x" and what is shown for it.
void forEachScalar(const Types& types, const VariableState& variable,
                   const std::function<void(const std::string&, const DisplayedValue&)>& visit);

class Debuggee {
public:
    /// Runs to the end.
    Debuggee(Runnable runnable, Inputs inputs, Debugger debugger);
    Debuggee(const Debuggee&) = delete;
    Debuggee& operator=(const Debuggee&) = delete;

    const Runnable runnable;
    const Inputs inputs;
    const Debugger debugger;

    [[nodiscard]] const Snapshot& snapshot() const { return runnable.stage->snapshot; }
    [[nodiscard]] const std::vector<Step>& steps() const { return steps_; }
    [[nodiscard]] const Ending& ending() const { return ending_; }
    [[nodiscard]] const std::vector<NamedNumber>& inputsRead() const { return inputsRead_; }
    [[nodiscard]] const Outputs& outputs() const { return outputs_; }
    /// Going back runs the shader again from its start.
    StepState stateAt(Index step) { return stateAt(steps_.at(step)); }
    /// The step may be of another debugger's run with the same inputs.
    StepState stateAt(const Step& wanted);

private:
    void addFrames(Index instruction, const Location& location, StepState& state);
    std::vector<VariableState> globalsAt(Index instruction);

    std::vector<Step> steps_;
    Ending ending_;
    std::vector<NamedNumber> inputsRead_;
    Outputs outputs_;
    std::unique_ptr<WatchedRun> cursor_;
};

/// "the shader returned", or why it ended early and at which line.
std::string describe(const Ending& ending, const Snapshot& snapshot);

} // namespace passlens::stepper
