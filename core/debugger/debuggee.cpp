#include "core/debugger/debuggee.h"

#include "core/debugger/recording.h"

namespace passlens::stepper {

std::string describeDebugger(const Debuggee& debuggee) {
    const std::shared_ptr<const Recording>& recording = debuggee.runnable.recording;
    return debuggee.debugger == Debugger::RenderDocLive && recording ? "the installed " + recording->title()
                                                                     : std::string(describe(debuggee.debugger));
}

std::string describe(const Ending& ending, const Snapshot& snapshot) {
    const Position at = ending.instruction == kNone || ending.isComplete()
                            ? Position{}
                            : snapshot.instructions[ending.instruction].location.at;
    return describe(ending) + (at.line == 0 ? "" : concat(", at ", fileName(snapshot.pathOf(at.file)), ':', at.line));
}

Debuggee::Debuggee(Runnable runnable, Inputs inputs, Debugger debugger)
    : runnable(std::move(runnable)), inputs(std::move(inputs)), debugger(debugger),
      launch_(launchOf(*this->runnable.executable, this->inputs)) {
    WatchedRun run(this->runnable, this->inputs, debugger);
    const auto depthOf = [this](Index instruction) {
        const auto isUsers = [this](const StackFrame& frame) { return !snapshot().isGenerated(frame.scope); };
        return static_cast<Index>(
            std::ranges::count_if(stackOf(snapshot(), snapshot().instructions[instruction].location), isUsers));
    };
    for (; run.machine.isRunning(); run.advance()) {
        if (!run.isAtShownStop())
            continue;
        const Index next = run.machine.next();
        Step& step = steps_.emplace_back(
            Step{run.machine.time(), next, depthOf(next), run.debuggerModel->locationOf(next).at, run.place()});
        for (const Index call : run.machine.calls())
            step.depth += depthOf(call);
    }
    ending_ = run.machine.ending();
    inputsRead_ = run.machine.inputsRead();
    outputs_ = run.machine.outputs();
    hasNeighbours_ = run.machine.group() != nullptr;
}

StepState Debuggee::stateAt(const Step& wanted) {
    if (cursor_ == nullptr || cursor_->machine.time() > wanted.time)
        cursor_ = std::make_unique<WatchedRun>(runnable, inputs, debugger);
    while (cursor_->machine.time() < wanted.time)
        cursor_->advance();
    return stateOf(*cursor_);
}

std::vector<LaneState> Debuggee::waveAt(Index step) {
    const auto runOf = [this](std::uint32_t invocation) -> WatchedRun& {
        if (!lanes_.contains(invocation)) {
            Inputs own = inputs;
            own.invocation = invocation;
            lanes_[invocation] = std::make_unique<WatchedRun>(
                runnable, own, debugger == Debugger::RenderDocLive ? Debugger::RenderDoc : debugger,
                RunOptions{.tracksPlace = true});
        }
        return *lanes_[invocation];
    };
    const Step& wanted = steps_.at(step);
    if (runOf(launch_.chosen()).machine.time() > wanted.time)
        lanes_.clear();
    WatchedRun& watched = runOf(launch_.chosen());
    while (watched.machine.time() < wanted.time)
        watched.advance();
    const Progress::Place place = watched.machine.invocation().place();
    std::vector<LaneState> wave;
    const std::uint32_t first = launch_.chosen() / launch_.waveSize() * launch_.waveSize();
    for (std::uint32_t index = first; index - first < launch_.waveSize() && index < launch_.size(); ++index) {
        WatchedRun& run = runOf(index);
        const Invocation& invocation = run.machine.invocation();
        // What stands ahead of a function's first block has no place in the order.
        while (invocation.isRunning() && invocation.place() != place &&
               (invocation.place() < place || invocation.next() >= count(snapshot().instructions) ||
                snapshot().instructions[invocation.next()].block == kNone))
            run.advance();
        const bool isActive = invocation.isRunning() && invocation.place() == place;
        wave.push_back({{index, launch_.describe(index)},
                        invocation.isHelper(),
                        isActive ? std::optional(stateOf(run)) : std::nullopt});
    }
    return wave;
}

} // namespace passlens::stepper
