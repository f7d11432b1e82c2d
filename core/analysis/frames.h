// The source functions inside each compiled function: its own, and one for every inlined call.
#pragma once

#include "core/model/snapshot.h"

namespace passlens {

/// Consecutive code in one block that a frame sees at one line and scope. An inlined call counts as its call's line.
struct CodeRun {
    Index begin = 0; ///< An executable instruction.
    Index end = 0;
    Index scope = kNone;
    Position at;
};

struct Frame {
    Index function = kNone; ///< The compiled function that holds it.
    Index site = kNone;
    Index scope = kNone;  ///< The source function.
    Index parent = kNone; ///< The caller's frame.
    Index firstInstruction = kNone;
    Index lastInstruction = kNone;
    std::vector<CodeRun> runs;
};

struct Frames {
    explicit Frames(const Snapshot& snapshot);

    std::vector<Frame> all;           ///< A frame comes after its parent.
    std::vector<Index> ofInstruction; ///< kNone where the instruction has no function scope.
    std::vector<Index> ownFrame;      ///< For each function with a description.
};

} // namespace passlens
