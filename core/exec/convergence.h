// Which lanes of a wave run an instruction together.
//
// Lanes are together if they are at the same instruction, under the same calls, in the same iteration of every loop
// around it. A lane's `Progress` says so as a list of numbers: for each loop its header and iteration, for each call
// its instruction, and then the next instruction. Blocks are numbered in reverse postorder, so the list only ever grows
// in lexicographic order. No other lane can therefore still join those with the least list, and they go first. This is
// Vulkan's maximal reconvergence, and what DXC's `dx.break` makes of natural loops.
#pragma once

#include "core/model/executable.h"

namespace passlens::stepper {

class BlockOrder {
public:
    explicit BlockOrder(const Executable& executable);

private:
    friend class Progress;

    struct Block {
        std::vector<Index> successors;
        std::vector<Index> predecessors;
        Index merge = kNone; ///< Of a loop whose extent the format declares.
        std::uint32_t rank = 0;
        std::vector<Index> loops; ///< Their headers, from the outermost in.
    };

    void findBlocks(const Executable& executable);
    void rankBlocks();
    void findLoop(Index header);

    std::vector<Block> blocks_;
    std::vector<Index> blockOfInstruction_;
};

class Progress {
public:
    using Place = std::vector<std::uint32_t>;

    /// `order` must outlive this.
    explicit Progress(const BlockOrder& order) : order_(order) {}

    void jump(Index target);
    /// `turn` tells apart the calls that one instruction makes.
    void call(Index instruction, std::uint32_t turn);
    void leave();
    [[nodiscard]] Place placeOf(Index next, std::uint32_t turn) const;

private:
    const BlockOrder& order_;
    Place outer_;                        // All but the next instruction.
    std::vector<std::size_t> frames_{0}; // Where each call's loops start in it.
};

} // namespace passlens::stepper
