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

double Comparison::drop() const {
    const ComparedSide& first = sides.front();
    const ComparedSide& last = sides.back();
    if (first.gaveModule != last.gaveModule)
        return first.gaveModule ? 100 : 0;
    const auto fall = [&](Share Covered::* what) {
        return 100 * ((first.covered.*what).value().value_or(0) - (last.covered.*what).value().value_or(0));
    };
    return std::max(fall(&Covered::lines), fall(&Covered::variables));
}

SideResult resultOf(const Trace& trace, const StageAnalysis& first, const StageAnalysis& last) {
    SideResult result{sourceCoverageOf(first), sourceCoverageOf(last), trace.findings,
                      trace.stages.back().kind != Stage::Kind::Failed, whyNotInspected(trace)};
    std::erase_if(result.findings, [](const Finding& finding) { return finding.healedAt.has_value(); });
    std::ranges::stable_sort(result.findings, {}, &Finding::severity);
    return result;
}

Comparison compare(std::span<const SideResult> sides) {
    Comparison comparison;
    SourceCoverage whole;
    for (const SideResult& side : sides) {
        whole.include(side.last);
        whole.include(side.first);
    }
    for (std::size_t at = 0; at < sides.size(); ++at) {
        const SideResult& side = sides[at];
        comparison.sides.push_back(
            {{}, {}, measure(side.last, whole), side.findings, side.gaveModule, side.notInspected});
        if (at == 0)
            continue;
        const std::vector<Finding>& earlier = comparison.sides[at - 1].findings;
        Difference& difference = comparison.differences.emplace_back(
            Difference{unmatched(side.findings, earlier), unmatched(earlier, side.findings), {}, {}, {}});
        std::ranges::set_difference(sides[at - 1].last.lines, side.last.lines,
                                    std::back_inserter(difference.linesLost));
        std::ranges::set_difference(side.last.lines, sides[at - 1].last.lines,
                                    std::back_inserter(difference.linesGained));
        for (const auto& [instance, lines] : whole.variables) {
            const VariableChange change{instance,
                                        {measure(sides[at - 1].last, whole, instance).value().value_or(0),
                                         measure(side.last, whole, instance).value().value_or(0)}};
            if (change.coverage[0] != change.coverage[1])
                difference.variables.push_back(change);
        }
        std::ranges::stable_sort(difference.variables, {},
                                 [](const VariableChange& each) { return each.coverage[1] - each.coverage[0]; });
    }
    return comparison;
}

} // namespace passlens
