// Coverage by names and lines alone, so that modules of different compilers and formats can be held together.
#pragma once

#include "core/analysis/stage_analysis.h"

#include <map>
#include <set>

namespace passlens {

struct SourceCoverage {
    using Line = std::pair<std::string, std::uint32_t>; ///< A file's name, without its folder.
    using Instance = std::array<std::string, 3>;        ///< A function, a variable, and the calls that lead there.

    std::set<Line> lines;
    /// How much of it has a location, on each line where it is in scope and may have been set.
    std::map<Instance, std::map<Line, double>> variables;

    /// Widens this to a denominator that has the other's lines and variables too.
    void include(const SourceCoverage& other);
};

SourceCoverage sourceCoverageOf(const StageAnalysis& stage);

/// A part of a whole.
struct Share {
    double part = 0;
    double whole = 0;

    [[nodiscard]] std::optional<double> value() const { return whole > 0 ? std::optional(part / whole) : std::nullopt; }
    void operator+=(const Share& other) {
        part += other.part;
        whole += other.whole;
    }
};

struct Covered {
    Share lines;
    Share variables;
};

Covered measure(const SourceCoverage& side, const SourceCoverage& whole);
Share measure(const SourceCoverage& side, const SourceCoverage& whole, const SourceCoverage::Instance& instance);

} // namespace passlens
