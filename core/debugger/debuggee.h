// One run of one stage as a debugger shows it. Any step can be looked at, in any order.
#pragma once

#include "core/debugger/step_state.h"

namespace passlens::stepper {

/// The line or the stack has changed, and this instruction is about to run.
struct Step {
    Time time = 0;
    Index instruction = kNone;
    Index depth = 0; ///< Of the stack, with inlined calls and without the compiler's wrappers.
    Position at;
    Hash place = 0;
};

/// One invocation of the workgroup or the wave.
struct InvocationName {
    std::uint32_t index = 0;
    std::string name; ///< "thread (3, 1, 0)"
};

/// One lane of the watched invocation's wave, at one of that one's steps.
struct LaneState {
    InvocationName invocation;
    bool isHelper = false;
    std::optional<StepState> state; ///< Empty if the lane is not active there.
};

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

    [[nodiscard]] const Launch& launch() const { return launch_; }
    /// Whether other invocations had to run too.
    [[nodiscard]] bool hasNeighbours() const { return hasNeighbours_; }
    /// Runs every lane up to there. RenderDoc's model stands in for a recording, which is of one lane.
    std::vector<LaneState> waveAt(Index step);

private:
    Launch launch_;
    bool hasNeighbours_ = false;
    std::vector<Step> steps_;
    Ending ending_;
    std::vector<NamedNumber> inputsRead_;
    Outputs outputs_;
    std::unique_ptr<WatchedRun> cursor_;
    std::map<std::uint32_t, std::unique_ptr<WatchedRun>> lanes_; // By invocation.
};

/// "a model of RenderDoc, October 2024 (369520d)", "the installed RenderDoc 1.24"
std::string describeDebugger(const Debuggee& debuggee);
/// "the shader returned", or why it ended early and at which line.
std::string describe(const Ending& ending, const Snapshot& snapshot);

} // namespace passlens::stepper
