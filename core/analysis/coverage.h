// How much of what a debugger could show at stage 0, or of what the source has, it can still show at a stage.
#pragma once

#include "core/analysis/stage_analysis.h"
#include "core/model/trace.h"

#include <unordered_set>

namespace passlens {

struct Coverage {
    std::optional<double> lines;     ///< The share of stage 0's source lines that still have code.
    std::optional<double> variables; ///< The share of its (variable instance, line) pairs that still have a location.
    std::vector<float> ofInstance;   ///< In the order of `CoverageBaseline::instances`.
    Index instancesWithRecords = 0;
};

/// The `SourceKeys::line` of every line with code that an entry point reaches.
std::unordered_set<Hash> linesWithCode(const StageAnalysis& stage);

class CoverageBaseline {
public:
    /// A module that has been optimised already is no measure, so its source is.
    explicit CoverageBaseline(const StageAnalysis& first);

    /// Without any coverage filled in.
    [[nodiscard]] const std::vector<VariableHistory>& instances() const { return instances_; }
    [[nodiscard]] Coverage measure(const StageAnalysis& stage) const;

private:
    /// For each line, the share of the variable that has a location on arriving there. Sorted.
    using LineShares = std::vector<std::pair<Hash, float>>;
    static LineShares sharesOf(const StageAnalysis& stage, const Instance& instance);

    void addLinesOfSource(const StageAnalysis& first);
    void addVariablesOfSource(const StageAnalysis& first, Index path, std::size_t firstRow);

    std::unordered_set<Hash> lines_;
    std::vector<VariableHistory> instances_;
    std::vector<std::shared_ptr<const LineShares>> shares_;
};

} // namespace passlens
