// What a conversion or a repair does to debug info, as a plan and as an account for the user.
#pragma once

#include "core/model/snapshot.h"

namespace passlens {

/// One change that a stage of PassLens's own made, or one thing that it could not carry over.
struct Edit {
    enum class Kind : std::uint8_t { Changed, Dropped };
    Kind kind = Kind::Changed;
    std::string reason;
    std::string variable;
    std::string function;
    std::string file;
    std::uint32_t line = 0;
    auto operator<=>(const Edit&) const = default;
};

using Edits = std::vector<Edit>;

Edit editAt(const Snapshot& snapshot, const Position& position, Edit::Kind kind, std::string reason);
Edit editOfVariable(const Snapshot& snapshot, Index variable, Edit::Kind kind, std::string reason);
/// At the record's line or, if it has none, its variable's.
Edit editOfRecord(const Snapshot& snapshot, const Record& record, Edit::Kind kind, std::string reason);
/// "a.hlsl:12: dropped 'big' of 'main': its value is ..."
std::string describe(const Edit& edit);
/// Changes first, each kind in source order, and none twice.
void tidy(Edits& edits);

/// The reader's own object behind each entry of a snapshot's tables, for as long as its module lives.
struct Origins {
    std::vector<const void*> scopes;
    std::vector<const void*> sites;
    std::vector<const void*> variables;
    std::vector<const void*> instructions;
};

struct RecordRepair {
    enum class Action : std::uint8_t {
        Relocate,      ///< It gets `location`, in the file of its variable.
        FollowValue,   ///< It is emptied, and stands again right after its value.
        Empty,         ///< From here on the piece is optimised out.
        EmptyVariable, ///< The same for the whole variable, since the piece runs past its end.
        Remove,
    };
    Action action = Action::Empty;
    Index instruction = kNone;
    Location location;
    Index value = kNone;
};

/// The function's locations claim `scope`, which describes another function.
struct CloneRepair {
    Index function = kNone;
    Index scope = kNone;
    bool hasOwn = false; ///< It has a description of the same source function, which its locations should have used.
};

/// In terms of one snapshot.
struct RepairPlan {
    std::vector<RecordRepair> records;
    std::vector<InlineSite> newSites; ///< Numbered on from the snapshot's own.
    std::vector<CloneRepair> clones;
    Edits edits;
};

} // namespace passlens
