#include "core/analysis/control_flow.h"

#include <algorithm>
#include <ranges>

namespace passlens {

ControlFlow::ControlFlow(const Snapshot& snapshot) : nodes_(snapshot.blocks.size()) {
    for (const Function& function : snapshot.functions) {
        if (function.firstBlock >= function.endBlock)
            continue;
        const std::size_t first = order_.size();
        orderBlocks(snapshot, function.firstBlock);
        findDominators(std::span(order_).subspan(first));
        findLoopExtents(std::span(order_).subspan(first));
    }
}

void ControlFlow::orderBlocks(const Snapshot& snapshot, Index entry) {
    const Index first = count(order_);
    std::vector<std::pair<Index, Index>> path{{entry, count(snapshot.blocks[entry].successors)}};
    nodes_[entry].rank = 0;
    while (!path.empty()) {
        auto& [block, unvisited] = path.back();
        if (unvisited == 0) {
            order_.push_back(block);
            path.pop_back();
            continue;
        }
        // Last successor first, which puts a loop's body before its exit.
        const Index next = snapshot.blocks[block].successors[--unvisited];
        nodes_[next].predecessors.push_back(block);
        if (nodes_[next].rank == kNone) {
            nodes_[next].rank = 0;
            path.emplace_back(next, count(snapshot.blocks[next].successors));
        }
    }
    std::reverse(order_.begin() + first, order_.end());
    for (Index position = first; position < count(order_); ++position)
        nodes_[order_[position]].rank = position;
}

/// The iterative algorithm of Cooper, Harvey and Kennedy.
void ControlFlow::findDominators(std::span<const Index> blocks) {
    const auto commonDominator = [this](Index one, Index other) {
        while (one != other) {
            Index& later = rank(one) > rank(other) ? one : other;
            later = nodes_[later].dominator;
        }
        return one;
    };
    nodes_[blocks.front()].dominator = blocks.front();
    for (bool changed = true; std::exchange(changed, false);) {
        for (const Index block : blocks.subspan(1)) {
            Index dominator = kNone;
            for (const Index predecessor : predecessors(block))
                if (nodes_[predecessor].dominator != kNone)
                    dominator = dominator == kNone ? predecessor : commonDominator(dominator, predecessor);
            changed = std::exchange(nodes_[block].dominator, dominator) != dominator || changed;
        }
    }
    for (const Index block : std::views::reverse(blocks.subspan(1)))
        nodes_[nodes_[block].dominator].treeSize += nodes_[block].treeSize;
    const Index firstRank = rank(blocks.front());
    std::vector<Index> placed(blocks.size(), 1);
    nodes_[blocks.front()].treeEntry = firstRank;
    for (const Index block : blocks.subspan(1)) {
        const Node& parent = nodes_[nodes_[block].dominator];
        nodes_[block].treeEntry = parent.treeEntry + placed[parent.rank - firstRank];
        placed[parent.rank - firstRank] += nodes_[block].treeSize;
    }
}

/// Each back edge covers a stretch of ranks, and control moves to a lower rank only within overlapping stretches.
void ControlFlow::findLoopExtents(std::span<const Index> blocks) {
    for (Index first = rank(blocks.front()); first <= rank(blocks.back());) {
        Index last = first;
        for (Index position = first; position <= last; ++position)
            for (const Index predecessor : predecessors(blockAt(position)))
                last = std::max(last, rank(predecessor));
        for (Index position = first; position <= last; ++position) {
            nodes_[blockAt(position)].loopFirst = first;
            nodes_[blockAt(position)].loopLast = last;
        }
        first = last + 1;
    }
}

bool ControlFlow::dominates(Index dominator, Index block) const {
    const Index offset = nodes_[block].treeEntry - nodes_[dominator].treeEntry;
    return offset >= 0 && offset < nodes_[dominator].treeSize;
}

} // namespace passlens
