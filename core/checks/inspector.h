// Turns a stream of stages into a trace: analyses each, runs the checks, and decides which stage to blame.
#pragma once

#include "core/analysis/coverage.h"
#include "core/checks/blame.h"

namespace passlens {

struct Checkpoint;

struct Inspection {
    Trace trace;
    std::vector<std::shared_ptr<const StageAnalysis>> analyses; ///< One for each of `trace.stages`.
    std::shared_ptr<const Checkpoint> checkpoint;               ///< The driver's, from before any conversion.
};

/// Adds a stage with its analysis, and neither checks nor measures it.
void addUnchecked(Inspection& inspection, Stage stage);

class Inspector {
public:
    /// Takes the stage's kind, pass and failure as given. Without a snapshot, the stage has that of the one before.
    void add(Stage stage, bool runsChecks = true);
    /// Frees the snapshot and the analysis of each stage that no check will look at again, apart from the first.
    void forgetEarlierStages();
    /// The trace so far. Its `info` and `log` are left to the caller.
    [[nodiscard]] Inspection inspection() const;

    [[nodiscard]] const std::vector<std::shared_ptr<const StageAnalysis>>& analyses() const { return analyses_; }

private:
    void measure(Stage& stage, const StageAnalysis& analysis, bool isNew);

    std::vector<Stage> stages_;
    std::vector<std::shared_ptr<const StageAnalysis>> analyses_;
    std::optional<CoverageBaseline> baseline_;
    std::vector<std::shared_ptr<const Coverage>> coverages_;
    Blame blame_;
};

} // namespace passlens
