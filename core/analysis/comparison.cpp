#include "core/analysis/comparison.h"

#include "core/analysis/finding_match.h"

#include <algorithm>

namespace passlens {
namespace {

std::vector<Finding> unmatched(const std::vector<Finding>& findings, const std::vector<Finding>& others) {
    const std::vector<Index> matches = matchFindings(others, findings);
    std::vector<Finding> left;
    for (Index index = 0; index < count(findings); ++index)
        if (matches[index] == kNone)
            left.push_back(findings[index]);
    return left;
}

} // namespace

Index Comparison::firstWith(std::string_view check) const {
    for (Index side = 0; side < count(sides); ++side)
        if (std::ranges::any_of(sides[side].findings, [&](const Finding& each) {
                return each.check == check && each.severity != Severity::Note;
            }))
            return side;
    return kNone;
}

Comparison compare(std::span<const TracedSide> sides) {
    Comparison comparison{sides.front().trace.info.input, {}, {}};
    std::vector<SourceCoverage> coverages;
    SourceCoverage whole;
    for (const TracedSide& side : sides) {
        whole.include(coverages.emplace_back(sourceCoverageOf(side.last)));
        whole.include(sourceCoverageOf(side.first));
    }
    for (std::size_t at = 0; at < sides.size(); ++at) {
        ComparedSide& side = comparison.sides.emplace_back(
            ComparedSide{sides[at].label, sides[at].tools, measure(coverages[at], whole), sides[at].trace.findings});
        std::erase_if(side.findings, [](const Finding& finding) { return finding.healedAt.has_value(); });
        std::ranges::stable_sort(side.findings, {}, &Finding::severity);
        if (at == 0)
            continue;
        const std::vector<Finding>& earlier = comparison.sides[at - 1].findings;
        Difference& difference = comparison.differences.emplace_back(
            Difference{unmatched(side.findings, earlier), unmatched(earlier, side.findings), {}, {}, {}});
        std::ranges::set_difference(coverages[at - 1].lines, coverages[at].lines,
                                    std::back_inserter(difference.linesLost));
        std::ranges::set_difference(coverages[at].lines, coverages[at - 1].lines,
                                    std::back_inserter(difference.linesGained));
        for (const auto& [instance, lines] : whole.variables) {
            const VariableChange change{instance,
                                        {measure(coverages[at - 1], whole, instance).value().value_or(0),
                                         measure(coverages[at], whole, instance).value().value_or(0)}};
            if (change.coverage[0] != change.coverage[1])
                difference.variables.push_back(change);
        }
        std::ranges::stable_sort(difference.variables, {},
                                 [](const VariableChange& each) { return each.coverage[1] - each.coverage[0]; });
    }
    return comparison;
}

double ShaderDrop::drop() const {
    if (!errors[0].empty() || !errors[1].empty())
        return errors[0].empty() ? 100 : 0;
    const auto fall = [this](Share Covered::* what) {
        return 100 * ((covered[0].*what).value().value_or(0) - (covered[1].*what).value().value_or(0));
    };
    return std::max(fall(&Covered::lines), fall(&Covered::variables));
}

} // namespace passlens
