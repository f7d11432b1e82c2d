#include "core/debugger/watched_run.h"

namespace passlens::stepper {

WatchedRun::WatchedRun(const Runnable& runnable, const Inputs& inputs, Debugger debugger, std::uint32_t jitter)
    : stage(*runnable.stage), machine(*runnable.executable, inputs, jitter),
      debuggerModel(makeDebuggerModel(debugger, stage)), calls_(stage) {}

void WatchedRun::advance() {
    const Index ran = machine.next();
    machine.step();
    isAtStop_ = false;
    if (!machine.isRunning() || machine.next() >= count(stage.snapshot.instructions))
        return;
    debuggerModel->observe(ran, machine);
    if (machine.calls().size() > calls_.depth())
        calls_.enter(ran);
    else if (machine.calls().size() < calls_.depth())
        calls_.leave();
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
