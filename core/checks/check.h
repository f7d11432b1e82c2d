// What a check is given, what it gives back, and the table of all checks.
#pragma once

#include "core/analysis/stage_analysis.h"
#include "core/model/request.h"
#include "core/model/trace.h"

#include <functional>
#include <map>

namespace passlens {

/// A finding that does not know its stage yet.
struct Observation {
    Finding finding;
    /// The same fault has the same identity at every stage and in every inlined or unrolled copy.
    Hash identity = 0;
    /// Whether the fault still shows at a later stage. If empty: whether the check observes it there again.
    std::function<bool(const StageAnalysis&)> persists;
    /// The instruction at fault. Findings of different checks about the same one share a group.
    TextSpan subject;
    /// Unless this is 0, new observations of one stage that share it make one finding.
    Hash group = 0;
    /// For a check of the whole pipeline: the index of the stage to blame.
    std::optional<Index> since;
    /// Whether a finding of this check, here or at a later stage, is a mere symptom of this one.
    std::function<bool(std::string_view check, const Finding&)> explains;
    bool supersedes = false; ///< It is better evidence than an earlier one of its identity, so it is worded anew.
    /// Where the source leaves no doubt about what a description should say.
    std::vector<DeclarationRepair> corrections;
};

using Observations = std::vector<Observation>;

struct StageRuns;
struct Reruns;

struct CheckInput {
    const Stage& stage;
    const StageAnalysis& now;
    const StageAnalysis* before; ///< Null at stage 0. `now.matching` ties the two together.
    const StageRuns* runs = nullptr;
    const Reruns* reruns = nullptr;
    const Observations* earlier = nullptr; ///< What the checks ahead of this one have observed at this stage.
};

struct Check {
    enum class When : std::uint8_t {
        EveryStage,
        AtInput, ///< It judges the front end, so what it finds lasts.
        AfterPass,
        AfterReload,
        AfterFailure,
        OnRun,        ///< With --deep, at each stage that has been run.
        OnRerun,      ///< With --deep, once the pipeline has been run again.
        OnComparison, ///< With `compare --deep`, on a run of each side.
    };
    enum Need : std::uint16_t {
        Nothing = 0,
        Validator = 1U << 0U,
        Lines = 1U << 1U,
        Scopes = 1U << 2U,
        Text = 1U << 3U,
        EmbeddedText = 1U << 4U,
        Run = 1U << 5U,
        EarlierRun = 1U << 6U,   ///< With the same outputs, to say what is right.
        KnownDialect = 1U << 7U, ///< One that the modelled debuggers read.
        Rerun = 1U << 8U,
        PlainRerun = 1U << 9U,
        StrippedRerun = 1U << 10U,
    };
    /// A fault that exists only in mid-pipeline may reach nobody.
    enum class IfHealed : std::uint8_t { Stays, BecomesNote, Goes };

    std::string_view id;
    Observations (*run)(const CheckInput&);
    When when;
    unsigned needs;
    IfHealed ifHealed;
    Index revision;               ///< The `kChecksRevision` that brought it.
    std::string_view expectation; ///< What holds where it finds nothing, as a sentence for a bug report.

    [[nodiscard]] bool isDeep() const { return when >= When::OnRun; }
};

/// Why each need that is not met is not.
using UnmetNeeds = std::map<Check::Need, std::string>;

std::span<const Check> allChecks();
/// Null for an id that is no check's, as a saved trace may have.
const Check* findCheck(std::string_view id);
/// What it takes to find such a finding.
Checking::Depth depthFor(std::string_view id);
/// Those that a module alone decides.
UnmetNeeds unmetNeedsOf(const Snapshot& snapshot);
/// Empty if it can run.
std::string whyNotChecked(const Check& check, const UnmetNeeds& unmet);

} // namespace passlens
