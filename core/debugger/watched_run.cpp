#include "core/debugger/watched_run.h"

#include <algorithm>

namespace passlens::stepper {
namespace {

RunOptions withCache(RunOptions options, const Runnable& runnable) {
    options.cache = runnable.groupRuns.get();
    return options;
}

} // namespace

WatchedRun::WatchedRun(const Runnable& runnable, const Inputs& inputs, Debugger debugger, RunOptions options)
    : stage(*runnable.stage), machine(*runnable.executable, inputs, withCache(std::move(options), runnable)),
      debuggerModel(makeDebuggerModel(debugger, stage)), calls_(stage) {}

void WatchedRun::advance() {
    const Index ran = machine.next();
    machine.step();
    isAtStop_ = false;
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
    if (!stage.snapshot.canStopAt(stage.snapshot.instructions[machine.next()], at))
        return;
    place_ = calls_.placeOf(machine.next(), at.at);
    const Hash stop = hashOf(place_, machine.calls().size());
    isAtStop_ = std::exchange(lastStop_, stop) != stop;
}

} // namespace passlens::stepper
