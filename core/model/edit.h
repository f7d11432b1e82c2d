// What a conversion or a repair does to debug info, as a plan and as an account for the user.
#pragma once

#include "core/model/numeric.h"
#include "core/model/snapshot.h"

namespace passlens {

/// One change that a stage of PassLens's own made, or one thing that it could not carry over.
struct Edit {
    enum class Kind : std::uint8_t { Changed, Dropped, Restored, NotRestored };
    Kind kind = Kind::Changed;
    std::string reason;
    std::string variable;
    std::string function;
    std::string file;
    std::uint32_t line = 0;
    auto operator<=>(const Edit&) const = default;
};

using Edits = std::vector<Edit>;

/// "changed", "not-restored"
std::string_view nameOf(Edit::Kind kind);
Edit editAt(const Snapshot& snapshot, const Position& position, Edit::Kind kind, std::string reason);
Edit editOfVariable(const Snapshot& snapshot, Index variable, Edit::Kind kind, std::string reason);
/// At the record's line or, if it has none, its variable's.
Edit editOfRecord(const Snapshot& snapshot, const Record& record, Edit::Kind kind, std::string reason);
/// "a.hlsl:12: dropped 'big' of 'main': its value is ..."
std::string describe(const Edit& edit);
/// What is gained first, each kind in source order, and none twice.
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

/// An instruction of the code gets a line and a scope.
struct LocationRepair {
    Index instruction = kNone;
    Location location;
};

/// Each description of this kind and name that claims to be at `stated` is moved to `declared`.
struct DeclarationRepair {
    enum class Kind : std::uint8_t { Variable, Type, Member };
    Kind kind = Kind::Variable;
    std::string name;
    Position stated;
    Position declared;
};

/// What a new record says of a piece.
struct RecordContent {
    enum class Kind : std::uint8_t { Nothing, Value, Constant, Copy };
    Kind kind = Kind::Nothing;
    Piece piece;               ///< By indexes or by bits, as its format has it.
    Index instruction = kNone; ///< The value, or the record that is copied.
    Numeric type;              ///< Of a constant's components.
    std::vector<std::uint64_t> constant;
    std::optional<Derivation> derivation;
};

struct NewRecord {
    Index before = kNone; ///< An instruction.
    Location location;
    Index variable = kNone;
    RecordContent content;
};

/// A description that a pass has removed, and that is copied from an earlier stage.
struct ImportedVariable {
    Index original = kNone; ///< In the earlier stage.
    Index scope = kNone;
};

/// In terms of one snapshot. New sites, blocks and variables are numbered on from its own.
struct RepairPlan {
    std::vector<RecordRepair> records;
    std::vector<InlineSite> newSites;
    std::vector<CloneRepair> clones;
    std::vector<LocationRepair> locations;
    std::vector<DeclarationRepair> declarations;
    std::vector<NewRecord> newRecords;
    std::vector<Index> newBlocks; ///< Lexical blocks without code, each by its parent.
    std::vector<ImportedVariable> newVariables;
    std::vector<Index> scopeOfEarlier; ///< For each scope of the stage that those come from, or kNone.
    Edits edits;
};

} // namespace passlens
