// What several toolchains make of one shader, or of a whole tree.
#pragma once

#include "core/analysis/source_coverage.h"
#include "core/model/trace.h"

namespace passlens {

struct ComparedSide {
    std::string label;
    std::string tools;
    Covered covered;
    std::vector<Finding> findings; ///< Those that last to the end.
    bool gaveModule = true;
    std::string notInspected;
    std::string notCompared; ///< Why --deep could not hold its values against those of the side before.
};

struct VariableChange {
    SourceCoverage::Instance instance;
    std::array<double, 2> coverage{};
};

/// From one side to the next.
struct Difference {
    std::vector<Finding> came;
    std::vector<Finding> went;
    std::vector<SourceCoverage::Line> linesLost;
    std::vector<SourceCoverage::Line> linesGained;
    std::vector<VariableChange> variables; ///< The greatest loss first.
};

struct Comparison {
    std::string input;
    std::vector<ComparedSide> sides;
    std::vector<Difference> differences; ///< One fewer.

    /// The first side with a finding of this check that is more than a note, or kNone.
    [[nodiscard]] Index firstWith(std::string_view check) const;
    /// From the first side to the last, in percentage points, of lines or of variables, whichever is more. 100 if only
    /// the first gives a module.
    [[nodiscard]] double drop() const;
};

/// What a comparison needs of one side's trace.
struct SideResult {
    SourceCoverage first;
    SourceCoverage last;
    std::vector<Finding> findings; ///< Those that last to the end, the most serious first.
    bool gaveModule = true;        ///< False if a pass crashed.
    std::string notInspected;
};

SideResult resultOf(const Trace& trace, const StageAnalysis& first, const StageAnalysis& last);
/// All are measured against whatever any of them has, at its first stage or its last. Labels are left to the caller.
Comparison compare(std::span<const SideResult> sides);

/// One shader under two toolchains, by the permutation that fares worst.
struct ShaderDrop {
    std::string input;
    std::string permutation;
    Index permutations = 1;
    Index regressedPermutations = 0;
    std::array<Covered, 2> covered;
    double drop = 0;
    std::array<std::string, 2> errors; ///< Why a side could not be read.
    std::string notInspected;          ///< Why a side that was read says too little.
    std::vector<Finding> came;         ///< In any permutation.
};

struct TreeComparison {
    std::array<std::string, 2> labels;
    std::array<Covered, 2> covered;
    std::vector<ShaderDrop> shaders; ///< The worst first.
    Index modules = 0;
    bool complete = true;
};

} // namespace passlens
