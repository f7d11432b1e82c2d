#include "core/analysis/call_stack.h"

namespace passlens {

CallStack::CallStack(const StageAnalysis& stage, Index start) : stage_(stage) {
    const std::vector<CallPath>& paths = stage.calls.paths();
    for (Index path = 0; path < count(paths); ++path)
        paths_.emplace(std::array{paths[path].parent, paths[path].call, paths[path].frame}, path);
    if (start != kNone)
        callers_.front() = {paths[start].parent, paths[start].call};
}

void CallStack::enter(Index call) {
    // As the call tree has it: a call with a line and no scope is its function's own.
    const Instruction& instruction = stage_.snapshot.instructions[call];
    const Index own = stage_.frames.ofInstruction[call];
    const Index frame =
        own == kNone && instruction.location.at.line != 0 ? stage_.frames.ownFrame[instruction.function] : own;
    callers_.emplace_back(frame == kNone ? callers_.back().first : pathOf(frame), call);
    lastPath_ = {kNone, kNone};
}

void CallStack::enterShader(bool isRecursive) {
    constexpr Index kNoCall = -2;
    callers_.emplace_back(kNone, isRecursive ? kNoCall : kNone);
    lastPath_ = {kNone, kNone};
}

void CallStack::leave() {
    callers_.pop_back();
    lastPath_ = {kNone, kNone};
}

Index CallStack::pathOf(Index frame) {
    if (frame == kNone || frame == lastPath_.first)
        return frame == kNone ? kNone : lastPath_.second;
    const Index outer = stage_.frames.all[frame].parent;
    const auto found = paths_.find(outer == kNone ? std::array{callers_.back().first, callers_.back().second, frame}
                                                  : std::array{pathOf(outer), kNone, frame});
    lastPath_ = {frame, found == paths_.end() ? kNone : found->second};
    return lastPath_.second;
}

Hash CallStack::placeOf(Index instruction, const Position& at) {
    const Index path = pathOf(stage_.frames.ofInstruction[instruction]);
    return mix(path == kNone ? 0 : stage_.calls.paths()[path].id, stage_.keys.line(at));
}

} // namespace passlens
