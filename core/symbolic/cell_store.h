// What each cell holds, in any number of states that share what they have in common. A cell is one scalar of memory
// or of a variable, or anything else that a run changes.
#pragma once

#include "core/symbolic/value_graph.h"

namespace passlens::symbolic {

/// In state 0, every cell is undefined.
using State = Index;

class CellStore {
public:
    /// The first of so many new cells.
    Index allocate(std::int64_t cells);

    [[nodiscard]] Value get(State state, Index cell) const;
    void set(State& state, Index cell, Value value);
    /// A copy of a state stays as it is only if it was made through this.
    State keep(State state) {
        firstUnshared_ = count(nodes_);
        return state;
    }
    /// Ascending.
    [[nodiscard]] std::vector<Index> differences(State one, State other) const;

private:
    static constexpr unsigned kBitsPerLevel = 4;
    static constexpr unsigned kLevels = 5;
    static constexpr Index kChildren = 1U << kBitsPerLevel;

    static Index childFor(Index cell, unsigned level) { return (cell >> (level * kBitsPerLevel)) % kChildren; }
    void addDifferences(Index one, Index other, unsigned level, Index prefix, std::vector<Index>& cells) const;

    std::vector<std::array<Index, kChildren>> nodes_{1}; // A radix tree, whose last level holds values.
    Index firstUnshared_ = 1;
    Index cells_ = 0;
};

} // namespace passlens::symbolic
