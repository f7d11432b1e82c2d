// Turns a stream of stages into a trace: analyses each, runs the checks, and decides which stage to blame.
#pragma once

#include "core/analysis/coverage.h"
#include "core/analysis/stage_analyses.h"
#include "core/checks/blame.h"

namespace passlens {

struct Checkpoint;

struct Inspection {
    Trace trace;
    StageAnalyses analyses;                       ///< One for each of `trace.stages`.
    std::shared_ptr<const Checkpoint> checkpoint; ///< The driver's, from before any conversion.
};

/// Adds a stage with its analysis, and neither checks nor measures it.
void addUnchecked(Inspection& inspection, Stage stage);

class Inspector {
public:
    using Pack = std::function<StageAnalyses::Unpack(const Snapshot&)>;

    explicit Inspector(Identity identity = Identity::Exact) : analyses_(identity) {}

    /// Takes the stage's kind, pass and failure as given. Without a snapshot, the stage has that of the one before.
    void add(Stage stage, bool runsChecks = true);
    /// Frees the snapshot and the analysis of each stage that no check will look at again, apart from the first.
    void forgetEarlierStages();
    /// Once the pipeline is long, packs most of those stages away.
    void packEarlierStages(const Pack& pack);
    /// The trace so far. Its `info` and `log` are left to the caller.
    [[nodiscard]] Inspection inspection() const;

    [[nodiscard]] const StageAnalyses& analyses() const { return analyses_; }

private:
    void measure(Stage& stage, const StageAnalysis& analysis, bool isNew);
    /// Nothing for one that has a source file of its own, since a trace finds those in its stages.
    void release(Index stageIndex, const Pack& pack);

    std::vector<Stage> stages_;
    StageAnalyses analyses_;
    std::vector<Index> newStages_; // Those that came with a snapshot.
    Index released_ = 1;           // How many of them have been considered for release. The first never is.
    std::optional<CoverageBaseline> baseline_;
    std::vector<std::shared_ptr<const Coverage>> coverages_;
    Blame blame_;
};

} // namespace passlens
