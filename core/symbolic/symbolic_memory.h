// Memory during a symbolic run.
//
// A local variable has a cell for each scalar, so a load gives what was stored. Any other object has one cell, for its
// version, and a load from it is some function of the address and that version.
#pragma once

#include "core/symbolic/cell_store.h"

#include <optional>
#include <set>

namespace passlens::symbolic {

class SymbolicMemory {
public:
    /// All must outlive this. `salt` keeps objects whose names are not unique from matching another stage's. `written`
    /// has the names of the objects that a barrier may change, and gets more.
    SymbolicMemory(const Executable& executable, Hash salt, ValueGraph& graph, CellStore& cells,
                   std::set<Hash>& written);

    Value load(State state, Value address, std::uint64_t offset, Numeric type);
    void store(State& state, Value address, std::uint64_t offset, Numeric type, Value value);
    /// The object at this address is undefined again.
    void forget(State& state, Value address);
    /// The object that this points into has changed in a way that only `cause` tells of.
    void clobber(State& state, Value address, Value cause);
    /// Other invocations may have written to shared memory.
    void synchronise(State& state);
    /// What any read of the object that this points into depends on.
    Value contentsOf(State state, Value address);

    /// For a constant address of a local; otherwise kNone.
    Index cellAt(Value address, std::uint64_t offset, Numeric type);
    /// kNone unless the address is known to point into one.
    [[nodiscard]] Index objectAt(Value address) const { return resolve(address).object; }

private:
    struct Step {
        Value index = kUndefined;
        std::uint32_t stride = 0;
        std::uint32_t limit = 0;
    };
    struct Pointer {
        Index object = kNone;
        std::uint64_t offset = 0;
        std::vector<Step> steps;
    };
    struct Layout {
        Index firstCell = kNone;
        std::vector<std::pair<std::uint64_t, std::uint32_t>> scalars; ///< Offset and bytes. Empty if it has a version.
    };

    [[nodiscard]] Pointer resolve(Value address) const;
    const Layout& layoutOf(Index object);
    [[nodiscard]] bool isLocal(Index object) { return object != kNone && !layoutOf(object).scalars.empty(); }
    /// The cells that the steps can lead to, in order. Empty if any of those places is not one scalar of this type.
    std::vector<Index> cellsAt(const Pointer& pointer, std::uint64_t offset, Numeric type);
    void advance(State& state, Index cell);

    const Executable& executable_;
    ValueGraph& graph_;
    CellStore& cells_;
    std::set<Hash>& written_;
    std::vector<Layout> layouts_;
    Index barriers_; // A cell, as for a version. A store to an unknown place counts as a barrier.
};

} // namespace passlens::symbolic
