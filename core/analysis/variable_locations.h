// Where each piece of each variable instance is, at every instruction, by data flow over the control-flow graph.
#pragma once

#include "core/analysis/call_tree.h"
#include "core/analysis/control_flow.h"

namespace passlens {

struct PieceState {
    enum class Kind : std::uint8_t {
        NoRecord, ///< Nothing anywhere describes the piece.
        NotYetSet,
        OptimisedOut,
        Value,
        Constant,
        Memory,
    };
    Kind kind = Kind::NoRecord;
    bool dependsOnPath = false; ///< Different records apply on different paths; `record` is one of them.
    bool somePathsOnly = false; ///< On other paths it is not yet set.
    Index record = kNone;
    Index write = kNone; ///< For `Memory`, a write that reaches here.

    [[nodiscard]] bool located() const { return kind >= Kind::Value; }
    bool operator==(const PieceState&) const = default;
};

/// A range of a variable's scalars that no record or write splits.
struct Slot {
    struct Span {
        Index begin = 0;
        Index end = 0;
        PieceState state;
    };
    ScalarRange range;
    std::vector<Span> spans; ///< Ascending. Meaningful only where the variable is in scope.
    bool hasRecord = false;
    bool hasLocation = false;
    bool hasMemory = false;

    /// The state just before `instruction` runs.
    [[nodiscard]] PieceState at(Index instruction) const;
};

/// A variable in one frame. A global made local has no frame and is in scope throughout its function.
struct Instance {
    Index variable = kNone;
    Index frame = kNone;
    Index function = kNone;
    std::vector<Index> records;
    std::vector<Slot> slots; ///< Together they cover the variable, in order.
};

struct VariableLocations {
    VariableLocations(const Snapshot& snapshot, const Frames& frames, const ControlFlow& flow);

    std::vector<Instance> instances; ///< Every local of every frame, with records or not.
    std::vector<std::vector<Index>> ofFrame;
    /// kNone for a record whose scope does not say which instance it means.
    std::vector<Index> ofRecord;
};

} // namespace passlens
