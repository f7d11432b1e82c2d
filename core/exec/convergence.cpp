#include "core/exec/convergence.h"

#include <algorithm>
#include <numeric>
#include <set>

namespace passlens::stepper {
namespace {

using Code = Operation::Code;

constexpr std::size_t kNumbersOfCall = 3;

bool isEdge(const Operation& operation) {
    return operation.code == Code::Jump || operation.code == Code::JumpIf || operation.code == Code::LoopMerge;
}

} // namespace

BlockOrder::BlockOrder(const Executable& executable) {
    findBlocks(executable);
    rankBlocks();
    std::vector<Index> byRank(blocks_.size());
    std::iota(byRank.begin(), byRank.end(), 0);
    std::ranges::sort(byRank, {}, [this](Index block) { return blocks_[block].rank; });
    for (const Index block : byRank)
        findLoop(block);
}

void BlockOrder::findBlocks(const Executable& executable) {
    std::vector<bool> startsBlock(executable.results.size() + 1);
    for (const Operation& operation : executable.operations)
        if (isEdge(operation))
            startsBlock.at(operation.b) = startsBlock.at(operation.detail) = true;
    for (const bool starts : startsBlock) {
        if (starts || blocks_.empty())
            blocks_.emplace_back();
        blockOfInstruction_.push_back(count(blocks_) - 1);
    }
    for (const Operation& operation : executable.operations) {
        if (!isEdge(operation))
            continue;
        const Index from = blockOfInstruction_[operation.b];
        const Index to = blockOfInstruction_[operation.detail];
        if (operation.code == Code::LoopMerge) {
            blocks_[from].merge = to;
        } else {
            blocks_[from].successors.push_back(to);
            blocks_[to].predecessors.push_back(from);
        }
    }
}

void BlockOrder::rankBlocks() {
    auto rank = static_cast<std::uint32_t>(blocks_.size());
    std::vector<bool> isSeen(blocks_.size());
    std::vector<std::pair<Index, std::size_t>> path;
    for (Index root = 0; root < count(blocks_); ++root) {
        if (!isSeen[root])
            path.emplace_back(root, 0);
        isSeen[root] = true;
        while (!path.empty()) {
            Block& block = blocks_[path.back().first];
            if (path.back().second == block.successors.size()) {
                block.rank = rank--;
                path.pop_back();
            } else if (const Index next = block.successors[block.successors.size() - ++path.back().second];
                       !isSeen[next]) {
                isSeen[next] = true;
                path.emplace_back(next, 0);
            }
        }
    }
}

/// A declared loop also has the blocks that lead only out of it, so that lanes break in their own iteration.
void BlockOrder::findLoop(Index header) {
    const Block& head = blocks_[header];
    const bool isDeclared = head.merge != kNone;
    std::set<Index> body;
    std::vector<Index> pending = isDeclared ? head.successors : head.predecessors;
    while (!pending.empty()) {
        const Index block = pending.back();
        pending.pop_back();
        if (block == head.merge || blocks_[block].rank < head.rank)
            continue;
        body.insert(header);
        if (body.insert(block).second)
            std::ranges::copy(isDeclared ? blocks_[block].successors : blocks_[block].predecessors,
                              std::back_inserter(pending));
    }
    for (const Index block : body)
        blocks_[block].loops.push_back(header);
}

void Progress::jump(Index target) {
    const Index block = order_.blockOfInstruction_[target];
    std::size_t at = frames_.back();
    for (const Index header : order_.blocks_[block].loops) {
        const std::uint32_t rank = order_.blocks_[header].rank;
        if (at < outer_.size() && outer_[at] == rank) {
            outer_[at + 1] += header == block ? 1 : 0;
        } else {
            outer_.resize(at);
            outer_.insert(outer_.end(), {rank, 0});
        }
        at += 2;
    }
    outer_.resize(at);
}

void Progress::call(Index instruction, std::uint32_t turn) {
    outer_ = placeOf(instruction, turn);
    frames_.push_back(outer_.size());
}

void Progress::leave() {
    outer_.resize(frames_.back() - kNumbersOfCall);
    frames_.pop_back();
}

Progress::Place Progress::placeOf(Index next, std::uint32_t turn) const {
    Place place = outer_;
    place.insert(place.end(),
                 {order_.blocks_[order_.blockOfInstruction_[next]].rank, static_cast<std::uint32_t>(next), turn});
    return place;
}

} // namespace passlens::stepper
