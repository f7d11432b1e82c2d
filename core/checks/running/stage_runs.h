// What the checks that run a stage are given, and how they report a stop of a run.
#pragma once

#include "core/checks/observe.h"
#include "core/checks/running/history.h"
#include "core/debugger/seeds.h"

#include <unordered_set>

namespace passlens {

/// Fills in the where and the what, and how to get there. The caller adds severity, cause and words.
Observation observeAtStop(const StageAnalysis& stage, Index instance, Index path, Index instruction,
                          Reproduction reproduction, const std::vector<stepper::NamedNumber>& inputs);
/// "'hit.depth'"
std::string quotedScalar(const StageAnalysis& stage, Index instance, std::size_t scalar);

/// A run of the stage that says what the source means.
class Reference {
public:
    Reference(stepper::Runnable runnable, stepper::Inputs inputs);

    const stepper::Runnable runnable;
    const stepper::Inputs inputs;
    const History history;

    /// Why a later stage's run cannot be held against this; empty if it can.
    [[nodiscard]] std::string disagreementWith(const History& later) const;
    /// Call for each later stage, once it has been checked.
    void noteStage(const History& later);

private:
    friend class WrongValueFinder;

    /// Whether other rounding leaves this scalar as it is up to then.
    bool isStable(Hash instance, std::size_t scalar, Time until);

    std::unordered_map<Hash, std::vector<Index>> visitsOfPlace_;
    std::unordered_map<Hash, std::size_t> turnsOfPlace_; // How often its most frequent instruction ran.
    std::unordered_set<Hash> repeatablePlaces_;
    // Scalars whose record, at the stage before, named a value ahead of its instruction. That hides a wrong one.
    std::unordered_set<Hash> namedTooEarly_;
    std::vector<History> jittered_;
};

/// What `wrong-value` has against one scalar at one stop.
struct WrongScalar {
    Index instance = kNone;
    Index scalar = 0;
    Index instruction = kNone;
    bool hasMoved = false; ///< The value is the variable's own, seen early or late.
    std::string shown;
    std::string right;
};

/// Each once for each line. `history` must not disagree with the reference.
std::vector<WrongScalar> wrongScalarsOf(Reference& reference, const StageAnalysis& stage, const History& history);

/// One stage, run with each seed that gives the reference's outputs.
struct StageRuns {
    struct Run {
        Reference& reference;
        std::optional<History> history; ///< Absent at the reference's own stage.
    };
    stepper::Runnable runnable;
    std::vector<Run> runs;
    /// In a comparison, where the references are the other side's: what the two sides are called, that one first.
    std::array<std::string, 2> labels;
    /// What the installed RenderDoc showed for each of these inputs. Where there is any, its model is not asked.
    std::vector<std::pair<stepper::Inputs, std::shared_ptr<const stepper::Recording>>> recordings;
};

} // namespace passlens
