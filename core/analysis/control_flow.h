// Block order and dominance for all functions of a snapshot.
#pragma once

#include "core/model/snapshot.h"

namespace passlens {

class ControlFlow {
public:
    explicit ControlFlow(const Snapshot& snapshot);

    /// A block's position in reverse post-order, or kNone if it is unreachable. Each function has a stretch of ranks.
    [[nodiscard]] Index rank(Index block) const { return block == kNone ? kNone : nodes_[block].rank; }
    [[nodiscard]] Index blockAt(Index rank) const { return order_[rank]; }
    [[nodiscard]] const std::vector<Index>& predecessors(Index block) const { return nodes_[block].predecessors; }
    /// Both must be reachable.
    [[nodiscard]] bool dominates(Index dominator, Index block) const;
    /// Nothing that happens in `block` can affect a block of lower rank than this.
    [[nodiscard]] Index lowestRankReached(Index block) const { return nodes_[block].loopFirst; }
    /// No block of higher rank than this can affect `block`.
    [[nodiscard]] Index highestRankReaching(Index block) const { return nodes_[block].loopLast; }

private:
    struct Node {
        Index rank = kNone;
        Index dominator = kNone;
        Index treeEntry = 0; ///< With `treeSize`, the block's descendants in the dominator tree.
        Index treeSize = 1;
        Index loopFirst = 0;
        Index loopLast = 0;
        std::vector<Index> predecessors;
    };

    void orderBlocks(const Snapshot& snapshot, Index entry);
    void findDominators(std::span<const Index> blocks);
    void findLoopExtents(std::span<const Index> blocks);

    std::vector<Node> nodes_;
    std::vector<Index> order_;
};

} // namespace passlens
