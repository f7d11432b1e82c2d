#include "core/symbolic/cell_store.h"

namespace passlens::symbolic {

Index CellStore::allocate(std::int64_t cells) {
    constexpr Index kMostCells = 1U << (kLevels * kBitsPerLevel);
    if (cells_ + cells > kMostCells)
        throw TooComplex(concat("its variables have more than ", kMostCells, " scalars"));
    return std::exchange(cells_, cells_ + cells);
}

Value CellStore::get(State state, Index cell) const {
    for (unsigned level = kLevels; level-- > 0;)
        state = nodes_[state][childFor(cell, level)];
    return state;
}

void CellStore::set(State& state, Index cell, Value value) {
    if (get(state, cell) == value)
        return;
    const auto unshared = [this](Index node) { return node >= firstUnshared_ ? node : append(nodes_, nodes_[node]); };
    Index node = state = unshared(state);
    for (unsigned level = kLevels - 1; level > 0; --level) {
        const Index child = unshared(nodes_[node][childFor(cell, level)]);
        node = nodes_[node][childFor(cell, level)] = child;
    }
    nodes_[node][childFor(cell, 0)] = value;
}

std::vector<Index> CellStore::differences(State one, State other) const {
    std::vector<Index> cells;
    addDifferences(one, other, kLevels, 0, cells);
    return cells;
}

void CellStore::addDifferences(Index one, Index other, unsigned level, Index prefix, std::vector<Index>& cells) const {
    if (one != other && level == 0)
        cells.push_back(prefix);
    for (Index child = 0; one != other && level > 0 && child < kChildren; ++child)
        addDifferences(nodes_[one][child], nodes_[other][child], level - 1, (prefix * kChildren) + child, cells);
}

} // namespace passlens::symbolic
