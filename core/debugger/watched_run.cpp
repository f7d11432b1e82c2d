#include "core/debugger/watched_run.h"

namespace passlens::stepper {

WatchedRun::WatchedRun(const Runnable& runnable, const Inputs& inputs, Debugger debugger, std::uint32_t jitter)
    : stage(*runnable.stage), machine(*runnable.executable, inputs, jitter),
      debuggerModel(makeDebuggerModel(debugger, stage)) {
    for (Index path = 0; path < count(stage.calls.paths()); ++path) {
        const CallPath& each = stage.calls.paths()[path];
        paths_.emplace(std::array{each.parent, each.call, each.frame}, path);
    }
}

Index WatchedRun::pathOf(Index frame) {
    if (frame == kNone || frame == lastPath_.first)
        return frame == kNone ? kNone : lastPath_.second;
    const Index outer = stage.frames.all[frame].parent;
    const auto found = paths_.find(outer == kNone ? std::array{callers_.back().first, callers_.back().second, frame}
                                                  : std::array{pathOf(outer), kNone, frame});
    lastPath_ = {frame, found == paths_.end() ? kNone : found->second};
    return lastPath_.second;
}

void WatchedRun::advance() {
    const Index ran = machine.next();
    machine.step();
    isAtStop_ = false;
    if (!machine.isRunning() || machine.next() >= count(stage.snapshot.instructions))
        return;
    debuggerModel->observe(ran, machine);
    if (machine.calls().size() + 1 != callers_.size()) {
        // As the call tree has it: a call with a line and no scope is its function's own.
        const Instruction& call = stage.snapshot.instructions[ran];
        const Index own = stage.frames.ofInstruction[ran];
        const Index frame = own == kNone && call.location.at.line != 0 ? stage.frames.ownFrame[call.function] : own;
        callers_.resize(machine.calls().size() + 1, {frame == kNone ? callers_.back().first : pathOf(frame), ran});
        lastPath_ = {kNone, kNone};
    }
    look();
}

void WatchedRun::look() {
    const Location at = debuggerModel->locationOf(machine.next());
    if (!stage.snapshot.canStopAt(stage.snapshot.instructions[machine.next()], at))
        return;
    const Index path = pathOf(stage.frames.ofInstruction[machine.next()]);
    place_ = mix(path == kNone ? 0 : stage.calls.paths()[path].id, stage.keys.line(at.at));
    const Hash stop = hashOf(place_, machine.calls().size());
    isAtStop_ = std::exchange(lastStop_, stop) != stop;
}

} // namespace passlens::stepper
