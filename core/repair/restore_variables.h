// Gives an optimised module's variables the records that its passes should have kept.
#pragma once

#include "core/repair/wanted_locations.h"

#include <list>

namespace passlens::convert {

/// `WantedInstance::gaps`, by the id of each instance that a plan has looked at.
using Gaps = std::unordered_map<Hash, std::unordered_set<Hash>>;

class VariableRestorer {
public:
    /// `earlier` says what is right. Of the instances in `open`, only the gaps are filled. Throws
    /// `symbolic::TooComplex`.
    VariableRestorer(stepper::Runnable earlier, stepper::Runnable later, RunEvidence runs, Gaps open);

    /// For the later stage, without what has been refuted so far.
    RepairPlan plan();
    /// Those of the last plan.
    [[nodiscard]] Gaps gaps() const;

    /// A run has shown another value for this scalar on this line. If that is more than a matter of order, what the
    /// last plan had there is not trusted anywhere else either.
    void refute(Hash instance, Index scalar, Hash line, bool isWrongOutright);
    /// The instance gets no new location.
    void giveUp(Hash instance) { abandoned_.insert(instance); }

private:
    /// One variable in one function.
    struct Subject {
        symbolic::Correspondence* match = nullptr;
        Index variable = kNone; ///< kNone where a pass has removed the description.
        std::vector<WantedInstance> instances;
        std::vector<const std::vector<Index>*> points; ///< For each of those.
        std::vector<Index> strayRecords;               ///< Those that belong to no instance.
        Sources sources;
    };

    void addFunction(Index function);
    void addInstance(WantedInstance wanted, const std::vector<Index>& points, std::map<Hash, Subject>& subjects);
    void planSubject(Subject& subject, RepairPlan& repairs);

    const symbolic::Program earlier_;
    const symbolic::Program later_;
    const StageAnalysis& before_;
    const StageAnalysis& now_;
    stepper::RecordDecoder decoder_;
    std::unordered_map<Hash, Index> earlierPathOfId_;
    std::unordered_map<Hash, Index> scopeOfKey_; // kNone where several share a key.
    std::list<symbolic::Correspondence> matches_;
    std::list<std::vector<Index>> pointLists_;
    std::vector<Subject> subjects_;
    RunEvidence runs_;
    const Gaps open_;
    std::unordered_set<Hash> abandoned_;
};

} // namespace passlens::convert
