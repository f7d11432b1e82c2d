// Turns a stream of stages into a trace: analyses each, runs the checks, and decides which stage to blame.
#pragma once

#include "core/analysis/coverage.h"
#include "core/checks/check.h"

#include <map>

namespace passlens {

struct Inspection {
    Trace trace;
    std::vector<std::shared_ptr<const StageAnalysis>> analyses; ///< One for each of `trace.stages`.
};

class Inspector {
public:
    /// Takes the stage's kind, pass and failure as given. Without a snapshot, the stage has that of the one before.
    void add(Stage stage);
    /// The trace so far. Its `info` and `log` are left to the caller.
    [[nodiscard]] Inspection inspection() const;

    [[nodiscard]] const StageAnalysis& lastAnalysis() const { return *analyses_.back(); }

private:
    struct Tracked {
        Finding finding;
        std::function<bool(const StageAnalysis&)> persists;
        Index lastSeen = 0;
    };

    void measure(Stage& stage, const StageAnalysis& analysis, bool isNew);
    void runChecks(const CheckInput& input);
    void updateHealing(const StageAnalysis& analysis);

    std::vector<Stage> stages_;
    std::vector<std::shared_ptr<const StageAnalysis>> analyses_;
    std::optional<CoverageBaseline> baseline_;
    std::vector<std::shared_ptr<const Coverage>> coverages_;
    std::vector<Tracked> findings_;
    std::map<std::pair<std::string_view, Hash>, Index> findingOfIdentity_;
};

} // namespace passlens
