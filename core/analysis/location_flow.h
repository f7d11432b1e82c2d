// The data-flow solver behind `VariableLocations`.
//
// Each slot is solved alone, and only over the blocks between its first record and the last code of its frame. That
// keeps the work near linear in the size of a module in which everything has been inlined into one function.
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

    [[nodiscard]] std::vector<Event> eventsOf(const Instance& instance) const;
    void propagate(Slot& slot, const std::vector<Event>& events, Index lastRank);
    [[nodiscard]] Facts factsOnEntry(Index block, Index firstRank) const;
    [[nodiscard]] Facts merge(Facts one, const Facts& other) const;
    [[nodiscard]] PieceState stateOf(const Facts& facts) const;
    [[nodiscard]] std::span<const Event> eventsIn(const std::vector<Event>& events, Index block) const;
    static void apply(Facts& facts, const Event& event);

    const Snapshot& snapshot_;
    const ControlFlow& flow_;
    std::unordered_map<Index, std::vector<Index>> writesOfBase_;
    std::vector<Index> lastRankOfFrame_;
    std::vector<Index> lastRankOfFunction_;
    std::vector<Facts> exits_; // By rank, from the first of the slot's blocks.
};

} // namespace passlens
