#include "core/model/finding.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

namespace passlens {

std::string_view nameOf(Severity severity) {
    if (severity == Severity::Error)
        return "error";
    return severity == Severity::Warning ? "warning" : "note";
}

std::string describe(const Place& place) {
    return concat(place.scope.empty() ? "no scope" : place.scope, ", ",
                  place.line == 0 ? "no line" : concat("line ", place.line));
}

std::vector<FindingGroup> groupByCause(const std::vector<Finding>& findings) {
    std::vector<FindingGroup> groups;
    std::map<std::pair<std::string_view, std::string_view>, Index> groupOfCause;
    for (Index index = 0; index < count(findings); ++index) {
        if (findings[index].isKnown)
            continue;
        const auto [entry, isNew] =
            groupOfCause.try_emplace({findings[index].pass, findings[index].cause}, count(groups));
        if (isNew)
            groups.emplace_back();
        groups[entry->second].findings.push_back(index);
    }
    for (FindingGroup& group : groups) {
        std::ranges::stable_sort(group.findings, {}, [&](Index index) {
            return std::pair(findings[index].severity, findings[index].healedAt.has_value());
        });
        group.severity = findings[group.findings.front()].severity;
        group.healed =
            std::ranges::all_of(group.findings, [&](Index index) { return findings[index].healedAt.has_value(); });
    }
    std::ranges::stable_sort(groups, {}, [&](const FindingGroup& group) {
        const Finding& first = findings[group.findings.front()];
        // Of errors the earliest leads, since later ones may follow from it.
        return std::tuple(group.severity, group.healed, group.severity == Severity::Error ? first.stageIndex : 0,
                          first.priority);
    });
    return groups;
}

std::string subjectsOf(const FindingGroup& group, const std::vector<Finding>& findings, Index most) {
    std::vector<std::string> names;
    std::set<std::string_view> named;
    std::set<std::uint32_t> lines;
    for (const Index index : group.findings) {
        const Finding& finding = findings[index];
        if (!finding.variable.empty() && named.insert(finding.variable).second)
            names.push_back(finding.variable);
        if (finding.line != 0)
            lines.insert(finding.line);
    }
    std::string prefix;
    if (findings[group.findings.front()].variable.empty() && !lines.empty()) {
        prefix = lines.size() == 1 ? "line " : "lines ";
        names.clear();
        for (const std::uint32_t line : lines)
            names.push_back(concat(line));
    }
    const Index more = count(names) - most;
    names.resize(std::min(count(names), most));
    return concat(prefix, join(names, ", "), more > 0 ? concat(" and ", more, " more") : "");
}

} // namespace passlens
