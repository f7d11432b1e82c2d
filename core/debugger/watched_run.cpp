#include "core/debugger/watched_run.h"

#include "core/debugger/recording.h"

#include <algorithm>

namespace passlens::stepper {
namespace {

RunOptions withCache(RunOptions options, const Runnable& runnable) {
    options.cache = runnable.groupRuns.get();
    return options;
}

std::unique_ptr<DebuggerModel> modelFor(Debugger debugger, const Runnable& runnable) {
    if (runnable.recording && debugger == Debugger::RenderDocLive)
        return makeRecordedModel(*runnable.stage, *runnable.recording);
    if (runnable.recording && debugger == Debugger::RenderDoc)
        return makeRenderDocModel(*runnable.stage, runnable.recording->version);
    return makeDebuggerModel(debugger, *runnable.stage);
}

} // namespace

WatchedRun::WatchedRun(const Runnable& runnable, const Inputs& inputs, Debugger debugger, RunOptions options)
    : stage(*runnable.stage), machine(*runnable.executable, inputs, withCache(std::move(options), runnable)),
      debuggerModel(modelFor(debugger, runnable)), calls_(stage) {}

void WatchedRun::advance() {
    const Index ran = machine.next();
    machine.step();
    isAtStop_ = isAtShownStop_ = false;
    if (!machine.isRunning() || machine.next() >= count(stage.snapshot.instructions))
        return;
    debuggerModel->observe(ran, machine);
    if (machine.calls().size() > calls_.depth() && machine.invocation().callsShader(calls_.depth())) {
        const Index function = stage.snapshot.instructions[machine.next()].function;
        calls_.enterShader(std::ranges::any_of(
            machine.calls(), [&](Index call) { return stage.snapshot.instructions[call].function == function; }));
        debuggerModel->enterShader();
    } else if (machine.calls().size() > calls_.depth()) {
        calls_.enter(ran);
    }
    while (machine.calls().size() < calls_.depth())
        calls_.leave();
    if (machine.invocation().isResuming())
        debuggerModel->leaveShader();
    look();
}

void WatchedRun::look() {
    const Location at = debuggerModel->locationOf(machine.next());
    const Snapshot& snapshot = stage.snapshot;
    const Instruction& next = snapshot.instructions[machine.next()];
    const bool isAtRecord = next.role == Instruction::Role::Record && debuggerModel->stopsAtRecords() &&
                            !snapshot.records[next.detail].isWholeLifetime && at.at.line != 0 &&
                            !snapshot.isGenerated(at.scope);
    if (!isAtRecord && !snapshot.canStopAt(next, at))
        return;
    place_ = calls_.placeOf(machine.next(), at.at);
    const Hash stop = hashOf(place_, machine.calls().size());
    isAtShownStop_ = std::exchange(lastShownStop_, stop) != stop;
    isAtStop_ = !isAtRecord && std::exchange(lastStop_, stop) != stop;
}

} // namespace passlens::stepper
