// What a check is given, what it gives back, and the table of all checks.
#pragma once

#include "core/analysis/stage_analysis.h"
#include "core/model/trace.h"

#include <functional>

namespace passlens {

struct CheckInput {
    const Stage& stage;
    const StageAnalysis& now;
    const StageAnalysis* before; ///< Null at stage 0. `now.matching` ties the two together.
};

/// A finding that does not know its stage yet.
struct Observation {
    Finding finding;
    /// The same fault has the same identity at every stage and in every inlined or unrolled copy.
    Hash identity = 0;
    /// Whether the fault still shows at a later stage. If empty: whether the check observes it there again.
    std::function<bool(const StageAnalysis&)> persists;
    /// The instruction at fault. Findings of different checks about the same one share a group.
    TextSpan subject;
};

using Observations = std::vector<Observation>;

inline constexpr std::string_view kWrongValue = "wrong-value";
inline constexpr std::string_view kDebugChangesCode = "debug-changes-code";
inline constexpr std::string_view kNondeterministic = "nondeterministic";
inline constexpr std::string_view kDebuggerMismatch = "debugger-mismatch";

struct Check {
    enum class When : std::uint8_t {
        EveryStage,
        AfterPass,
        AfterReload,
        AfterFailure,
        OnRun,   ///< With --deep, which runs each stage.
        OnRerun, ///< With --deep, which also runs the pipeline again.
    };
    enum class Needs : std::uint8_t {
        Nothing,
        Validator,
        Lines,
        Scopes,
        EmbeddedText,
        ScopesAndText,
        ScopesAndEmbeddedText
    };
    std::string_view id;
    When when;
    Needs needs;
    Observations (*run)(const CheckInput&); ///< Null for a deep check, which `runDeepChecks` calls.
    std::string_view expectation;           ///< What holds where it finds nothing, as a sentence for a bug report.

    [[nodiscard]] bool isDeep() const { return when == When::OnRun || when == When::OnRerun; }
};

/// Where several checks see one cause, the earlier one explains it best.
std::span<const Check> allChecks();
/// Null for an id that is no check's, as a saved trace may have.
const Check* findCheck(std::string_view id);
bool isDeepCheck(std::string_view id);
/// Why the check cannot run on this module; empty if it can.
std::string whyNotChecked(const Check& check, const Snapshot& snapshot);

Observations checkPassCrashed(const CheckInput& input);
Observations checkRoundTripLoss(const CheckInput& input);
Observations checkDanglingReference(const CheckInput& input);
Observations checkMisplacedRecord(const CheckInput& input);
Observations checkWrongInlinedAt(const CheckInput& input);
Observations checkForeignScope(const CheckInput& input);
Observations checkLocationChanged(const CheckInput& input);
Observations checkVariableOutOfScope(const CheckInput& input);
Observations checkPieceOutsideType(const CheckInput& input);
Observations checkDeclaredInWrongFile(const CheckInput& input);
Observations checkPositionOutsideSource(const CheckInput& input);
Observations checkDebugOnlyCapability(const CheckInput& input);
Observations checkInvalidModule(const CheckInput& input);
Observations checkVariableDropped(const CheckInput& input);
Observations checkDescriptionDropped(const CheckInput& input);
Observations checkLineOutsideFunction(const CheckInput& input);
Observations checkMissingLocation(const CheckInput& input);
Observations checkTwinVariables(const CheckInput& input);
Observations checkDeclarationMismatch(const CheckInput& input);
Observations checkSourceMismatch(const CheckInput& input);
Observations checkIncompleteType(const CheckInput& input);

} // namespace passlens
