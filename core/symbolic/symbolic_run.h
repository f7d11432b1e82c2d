// One function of a stage, run on all paths at once, with expressions in place of numbers.
//
// The problem. To give a variable back takes knowing, for any inputs, what it holds at a line of the unoptimised
// module, and which instruction of the optimised one computes the same.
//
// The approach. Blocks are run in reverse post-order, each under the condition that it is reached. Where paths join,
// each cell that differs becomes a choice. A call is run in its caller's state, which inlines it. A loop is run once,
// with a `Carried` value in each cell that it changes; which cells those are is found by running it again until no
// more turn up. The run of the unoptimised module is guided by that of the optimised one, so that it has the same
// shape: it leaves the calls that are still calls there, and unrolls the loops that are no longer loops.
#pragma once

#include "core/symbolic/symbolic_machine.h"

namespace passlens::symbolic {

/// Just before an instruction at which a debugger can stop. An instruction that is inlined or unrolled has several.
struct ProgramPoint {
    Index instruction = kNone;
    Index path = kNone;
    Hash place = 0;
    Index visit = 0; ///< Shared by the points that follow each other on one line, in one block.
    Hash loop = 0;   ///< The name of the innermost loop around it.
    Value reach = kTrue;
    State state = 0;
    Index definition = kNone;
    Value outcome = kUndefined; ///< The first scalar that it computes, stores or branches on.
};

/// An instruction's result, as the code of one loop sees it.
struct Definition {
    Index instruction = kNone;
    std::vector<Value> scalars;
    Index loop = kNone;
    Index leftLoop = kNone; ///< It is a value of this loop's last iteration.
};

/// What the run of the optimised module has found.
struct Guidance {
    std::set<Hash> keptCalls;
    std::unordered_map<Hash, Hash> loopNames; ///< By the places of a loop's branches.
    std::set<Hash> bottomTests;               ///< By a loop's name and the place of an exit from its latch.
    std::set<Hash> writtenObjects;
};

class SymbolicRun {
public:
    enum class Side : std::uint8_t { Unoptimised, Optimised };

    /// `path` leads to the function, unless that is the entry point. Throws `TooComplex`.
    SymbolicRun(const stepper::Runnable& runnable, const Loops& loops, Index function, Index path, Side side,
                Guidance& guidance);

    const StageAnalysis& stage;
    SymbolicMachine machine;
    std::vector<ProgramPoint> points;
    std::vector<Definition> definitions;

private:
    struct Edge {
        Index target = kNone; ///< A block, or kNone for a return.
        Value condition = kFalse;
        State state = 0;
    };
    /// A function or a loop that is being run.
    struct Region {
        Index loop = kNone;
        Hash name = 0;
        std::vector<Edge> exits;
        std::vector<Edge> backEdges;
        bool hasConstantExit = false;
    };

    void runFunction(Index function);
    void runMembers(const std::vector<Index>& members);
    void runBlock(Index block);
    void runInstruction(Index instruction, Hash place);
    void branch(Index instruction);
    void send(const Edge& edge);
    /// Makes the machine's state and condition those of where the edges meet.
    void join(const std::vector<Edge>& edges);
    void runLoop(Index loop);
    /// Runs its blocks once, from the machine's state.
    Region iterate(Index loop, Hash name);
    void summarise(Index loop, Hash name);
    /// Whether one of the loop's own blocks may branch out of it.
    [[nodiscard]] bool leaves(Index loop, Index block) const;
    /// Whether it tests at its top here, and at its bottom once optimised. The optimised run only takes note.
    bool isRotatedLater(Index loop, Hash name);
    /// 0 for a loop that is to be unrolled.
    Hash nameOf(Index loop);

    const Executable& executable_;
    const Loops& loops_;
    const Side side_;
    Guidance& guidance_;
    CallStack calls_;
    std::vector<Region> regions_;
    std::vector<std::vector<Edge>> arriving_;                        // By block.
    std::map<std::pair<Hash, Index>, std::set<Index>> carriedCells_; // By the loop's place and the loop.
    std::vector<Index> running_;                                     // Functions.
    Index visits_ = 0;
    Hash visitPlace_ = 0;
    std::int64_t steps_ = 0;
};

} // namespace passlens::symbolic
