// Turns what checks observe at each stage into findings: each is blamed on the first stage that shows it.
#pragma once

#include "core/checks/check.h"

namespace passlens {

class Blame {
public:
    /// Runs these checks on a stage. `followsGap` if they could not run on the one before.
    void observe(Index stageIndex, CheckInput input, const std::vector<const Check*>& checks, bool followsGap = false);
    /// After `observe`: what no longer shows at this stage has healed.
    void heal(Index stageIndex, const Stage& stage, const StageAnalysis& analysis);
    /// Keeps the trace's findings in order of stage.
    void addTo(Trace& trace) const;

private:
    struct Tracked {
        const Check* check = nullptr;
        Finding finding;
        std::function<bool(const StageAnalysis&)> persists;
        Index lastSeen = 0;
    };

    std::vector<Tracked> findings_;
    std::vector<std::pair<Index, decltype(Observation::explains)>> causes_; // Each with its finding.
    std::map<std::pair<const Check*, Hash>, Index> findingOfIdentity_;
};

} // namespace passlens
