// The data-flow solver behind `VariableLocations`.
//
// The problem. A record says where a piece of a variable is from there on, along every path until the next record. To
// know the location at an instruction takes the control-flow graph, and records may describe overlapping pieces.
//
// The approach. A variable is cut into slots at the edges of all its records and writes, so that each of those covers a
// slot whole or not at all. Each slot is then a reaching-definitions problem: blocks are visited by rank, and only a
// loop is repeated until nothing changes. Where paths join with different records, "optimised out" wins, and the state
// notes that there were several. A slot is solved only from its first event to the last code of its frame, and what
// lies between two cuts with no event is stepped over. That keeps the work near linear when everything has been inlined
// into one function.
//
// Terms. A slot is a range of the variable's scalars. An event is a record, or a write to memory that a record names. A
// block's rank is its place in reverse post-order. A cut is a block outside any loop that is the only way into those of
// higher rank, and that opens the one stretch of instructions which they make up.
#pragma once

#include "core/analysis/variable_locations.h"

namespace passlens {

class LocationFlow {
public:
    LocationFlow(const Snapshot& snapshot, const Frames& frames, const ControlFlow& flow);

    std::vector<Slot> solve(const Instance& instance);

private:
    /// A record, or a write to memory that a record names.
    struct Event {
        Index instruction = kNone;
        Index record = kNone;
        Index write = kNone;
        ScalarRange range;
    };

    struct Facts {
        bool reached = false;
        bool several = false;
        bool maybeUnbound = false;
        bool maybeUnwritten = false;
        Index record = kNone;
        Index write = kNone;
        bool operator==(const Facts&) const = default;
    };

    void findCuts(Index lastRank);
    [[nodiscard]] std::vector<Event> eventsOf(const Instance& instance) const;
    void propagate(Slot& slot, const std::vector<Event>& events, Index lastRank);
    /// Adds the spans of these blocks, and returns what holds on entering the last.
    Facts propagateThrough(Slot& slot, const std::vector<Event>& events, Index firstRank, Index lastRank,
                           const Facts& initial);
    [[nodiscard]] Facts factsOnEntry(Index block, Index firstRank, const Facts& initial) const;
    [[nodiscard]] Facts merge(Facts one, const Facts& other) const;
    [[nodiscard]] PieceState stateOf(const Facts& facts) const;
    [[nodiscard]] std::span<const Event> eventsIn(const std::vector<Event>& events, Index block) const;
    static void apply(Facts& facts, const Event& event);

    const Snapshot& snapshot_;
    const ControlFlow& flow_;
    std::unordered_map<Index, std::vector<Index>> writesOfBase_;
    std::vector<Index> lastRankOfFrame_;
    std::vector<Index> lastRankOfFunction_;
    std::vector<Index> cuts_;  // Their ranks, in order.
    std::vector<Facts> exits_; // By rank, from the first that is being solved.
};

} // namespace passlens
