// Where each scalar of a variable should be found, at each instruction at which a debugger can stop.
#pragma once

#include "core/model/edit.h"
#include "core/symbolic/correspondence.h"

namespace passlens::convert {

/// What a record says, whether it is there already or is to be made.
struct Source {
    RecordContent content;
    std::vector<Index> positions; ///< The scalars of the variable that it speaks for.
    bool hasExpression = false;
};

/// By a digest of what they say. The digests below stand for no source.
using Sources = std::unordered_map<Hash, Source>;
inline constexpr Hash kOptimisedOut = 0;
inline constexpr Hash kAsItIs = 1;   ///< Whatever the module's own records make of it.
inline constexpr Hash kAnything = 2; ///< The variable has not been given a value yet.

struct WantedLocation {
    enum class Effect : std::uint8_t {
        None,
        Restores,
        Replaces, ///< A location that may have been wrong gives way to one that is right.
        Ends,     ///< The location was wrong.
        IsGone,   ///< There was none, and the value is not computed here.
        IsRefuted ///< There was none, and a run has contradicted what could be given.
    };
    Hash source = kAsItIs;
    Effect effect = Effect::None;
    bool operator==(const WantedLocation&) const = default;

    [[nodiscard]] bool changesValue() const { return effect >= Effect::Restores && effect <= Effect::Ends; }
};

struct WantedStop {
    Index instruction = kNone;
    bool startsLine = false;
    std::vector<WantedLocation> scalars;
};

/// One instance of a variable.
struct WantedInstance {
    Hash id = 0;
    Index path = kNone;            ///< In the earlier stage, as the next two are. kNone for a global.
    Index earlierInstance = kNone; ///< kNone for a global with storage of its own.
    Index earlierVariable = kNone;
    Index frame = kNone;    ///< In the later stage, as the rest is.
    Index instance = kNone; ///< kNone where a pass has removed the description.
    Index scope = kNone;
    std::vector<WantedStop> stops; ///< In the order of the run. One that is like the one just before is left out.
    std::vector<Index> removedRecords;
    std::unordered_set<Hash> gaps; ///< Where the earlier stage has no value, by scalar and the stop's place.
    /// Those that a plan from another stage has left, or null. Only a run can overrule what that plan shows.
    const std::unordered_set<Hash>* openGaps = nullptr;
};

/// What real runs of both stages have shown.
struct RunEvidence {
    std::unordered_set<Hash> confirmed;      ///< As for a `Correspondence`.
    std::unordered_set<Hash> reachedPlaces;  ///< As a `Visit` has them.
    std::unordered_set<Hash> refutedLines;   ///< By instance, scalar and line.
    std::unordered_set<Hash> refutedSources; ///< By instance and source.
    /// By instance, scalar and source. Each was wrong on some line, and so stays only where the data flow proves it.
    std::unordered_set<Hash> doubtedSources;
};

/// The digest of one of the later stage's records, which is added to `sources`.
Hash sourceOf(const Snapshot& snapshot, stepper::RecordDecoder& decoder, Index record, Sources& sources);
/// The piece that these indexes select, as the module's format has it. Nothing if it cannot say that.
std::optional<Piece> pieceAt(const Snapshot& snapshot, const Types& types, Index type,
                             const std::vector<std::int64_t>& path);

/// Fills in the instance's stops, from those of the later run's `points` that are in its frame.
void chooseLocations(symbolic::Correspondence& match, const Executable& later, std::span<const Index> points,
                     const RunEvidence& runs, stepper::RecordDecoder& decoder, Sources& sources,
                     WantedInstance& wanted);

} // namespace passlens::convert
