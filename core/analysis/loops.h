// The natural loops of a snapshot's functions.
#pragma once

#include "core/analysis/control_flow.h"

namespace passlens {

struct Loop {
    Index header = kNone;
    Index parent = kNone;
    std::vector<Index> latches;
    /// Its own blocks and the headers of the loops directly inside it, in reverse post-order.
    std::vector<Index> members;
};

struct Loops {
    Loops(const Snapshot& snapshot, const ControlFlow& flow);

    /// Every block is in the loop kNone.
    [[nodiscard]] bool contains(Index loop, Index block) const;

    std::vector<Loop> all;
    std::vector<Index> ofBlock;                        ///< The innermost, or kNone.
    std::vector<std::vector<Index>> membersOfFunction; ///< As for a loop.
    bool isReducible = true;                           ///< No cycle can be entered at two blocks.
};

} // namespace passlens
