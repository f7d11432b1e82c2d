// A step of a run at which a variable shows something other than it should.
#pragma once

#include "core/checks/running/history.h"
#include "core/model/finding.h"

namespace passlens::deep {

struct RunObservation {
    Hash identity = 0; ///< The same at every stage.
    Hash subject = 0;  ///< Those of one stage with the same subject make one finding.
    Finding finding;
};

/// Fills in the where and the what, and how to get there. The caller adds severity, cause and words.
RunObservation observeAtStop(const StageAnalysis& stage, Index instance, Index path, Index instruction,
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
    /// `wrong-value`, in wrong_value.cpp.
    std::vector<RunObservation> findWrongValues(const StageAnalysis& stage, const History& later);

private:
    friend class WrongValueFinder;

    /// Whether other rounding leaves this scalar as it is up to then.
    bool isStable(Hash instance, std::size_t scalar, Time until);

    std::unordered_map<Hash, std::vector<Index>> visitsOfPlace_;
    std::unordered_map<Hash, std::size_t> turnsOfPlace_; // How often its most frequent instruction ran.
    std::vector<History> jittered_;
};

/// `debugger-mismatch`: where a modelled debugger departs from the exact reading.
std::vector<RunObservation> findMismatches(const stepper::Runnable& runnable, const stepper::Inputs& inputs,
                                           stepper::Debugger debugger);

} // namespace passlens::deep
