// What a check reports, and how reports with one cause fold together.
#pragma once

#include "core/model/basics.h"

#include <memory>
#include <optional>

namespace passlens {

/// Ordered from the most to the least serious.
enum class Severity : std::uint8_t { Error, Warning, Note };

std::string_view nameOf(Severity severity);

/// A location by name, so that it outlives its snapshot.
struct Place {
    std::string scope;
    std::string file;
    std::uint32_t line = 0;
    std::uint32_t column = 0;
    bool operator==(const Place&) const = default;
};

/// "fetchAlbedo, line 6"
std::string describe(const Place& place);

/// How to get to the step of a run at which a finding shows.
struct Reproduction {
    std::uint32_t seed = 0;
    std::int32_t time = 0;                                    ///< The number of instructions that have run by then.
    std::string debugger;                                     ///< "exact", "renderdoc" or "pix"
    std::vector<std::pair<std::string, std::string>> inputs;  ///< The first that the run read, with their values.
    std::vector<std::pair<std::string, std::string>> steered; ///< What was set, beyond the seed, to get there.
    std::uint32_t waveSize = 0;                               ///< The user's choice, if any.
    std::string seenIn;                                       ///< "RenderDoc 1.24", if it was not only predicted.
    std::string invocation;                                   ///< The one to debug there: "pixel (3, 5)".
    std::shared_ptr<const std::string> capture;               ///< In which it was seen, if PassLens made that.
};

/// Goes up whenever PassLens learns to find a new kind of fault, which older baselines cannot have.
inline constexpr Index kChecksRevision = 4;

struct Finding {
    std::string check;
    Severity severity = Severity::Warning;
    std::string cause; ///< With `pass`, what groups findings. Several checks can see one cause.

    Index priority = 0; ///< Its check's place in the table of checks; lower is more telling.
    Index revision = 1; ///< The first `kChecksRevision` that could find it.

    Index stageIndex = 0; ///< Position in `Trace::stages`.
    Index stage = 0;      ///< That stage's number.
    std::string pass;
    bool isKnown = false;          ///< A baseline has it too, so it is in no group.
    bool mayBeOlder = false;       ///< Something hid it at the stage before, so its pass may be innocent.
    std::optional<Index> healedAt; ///< The index of the stage from which it no longer shows.

    std::string file;
    std::uint32_t line = 0;
    std::uint32_t column = 0;
    std::string function;
    std::string variable;
    std::string inlinedAt; ///< "main line 25 > shade line 12", where the finding is about one copy.
    std::optional<Place> before;
    std::optional<Place> after;

    std::string message;     ///< What is wrong, in source names and without ids.
    std::string consequence; ///< What a debugger will show, and why.
    std::string detail;      ///< Another tool's own words.

    Index instruction = kNone;       ///< In the stage's snapshot.
    Index instructionBefore = kNone; ///< In the snapshot before it.
    Hash variableId = 0;
    std::optional<Reproduction> reproduction;

    /// A debugger is at fault, and `pass` only says from when.
    [[nodiscard]] bool isMisreading() const { return reproduction && reproduction->debugger != "exact"; }
};

struct FindingGroup {
    Severity severity = Severity::Note;
    std::vector<Index> findings; ///< The one that explains the group best comes first.
    bool healed = false;         ///< None of them shows at the last stage.
};

/// The most serious group comes first; within a severity, those that last to the end.
std::vector<FindingGroup> groupByCause(const std::vector<Finding>& findings);
/// The distinct variables that a group is about or, if there are none, its lines: "map, uv" or "lines 3, 7".
std::string subjectsOf(const FindingGroup& group, const std::vector<Finding>& findings, Index most);

} // namespace passlens
