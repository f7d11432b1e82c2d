// The scopes of two stages as one tree: functions, their blocks, and the calls inlined in those.
#pragma once

#include "core/analysis/stage_pair.h"

namespace passlens {

struct ScopeNode {
    std::string label; ///< "shade @24" for a call inlined at that line, "block @9" for a block that starts there.
    Index parent = kNone;
    std::vector<Index> children;
    std::array<Index, 2> instructions{}; ///< How many lie in it or below it, on each side.
    Point first = kNowhere;              ///< The first of them.
};

struct ScopeTree {
    explicit ScopeTree(const StagePair& pair);

    [[nodiscard]] bool contains(Index ancestor, Side side, Index instruction) const;

    std::vector<ScopeNode> nodes;                    ///< A node comes after its parent.
    std::array<std::vector<Index>, 2> ofInstruction; ///< kNone where there is no scope.
};

} // namespace passlens
