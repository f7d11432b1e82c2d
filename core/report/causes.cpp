#include "core/report/causes.h"

#include "core/checks/check.h"
#include "core/report/check_manual.h"
#include "core/report/known_faults.h"
#include "core/report/summary.h"

#include <algorithm>
#include <array>
#include <map>

namespace passlens {
namespace {

constexpr std::array<std::pair<std::string_view, std::string_view>, 5> kLosses{{
    {"wrong-value", "A debugger shows a wrong value"},
    {"shader", "The shader may be refused, or is not the one that ships"},
    {"variable", "A variable is missing"},
    {"position", "A line or a call stack is wrong or missing"},
    {"none", "Notes, and what is gone by the last stage"},
}};

Loss lossOf(const FindingGroup& group, const Finding& finding) {
    static const std::map<std::string_view, Loss> kByCheck{
#define CHECK(id, function, loss, ...) {id, Loss::loss},
#include "core/checks/checks.def"
#undef CHECK
    };
    const auto found = kByCheck.find(finding.check);
    return group.healed || group.severity == Severity::Note || found == kByCheck.end() ? Loss::None : found->second;
}

std::string culpritOf(const Finding& finding) {
    if (finding.isMisreading())
        return "in the debugger";
    if (finding.stageIndex == 0)
        return "present before any pass";
    return (finding.mayBeOlder ? "first seen after " : "caused by ") + finding.pass;
}

} // namespace

std::string_view nameOf(Loss loss) {
    return kLosses.at(static_cast<std::size_t>(loss)).first;
}

std::string_view describe(Loss loss) {
    return kLosses.at(static_cast<std::size_t>(loss)).second;
}

Index Digest::groupsOf(Severity severity) const {
    return static_cast<Index>(std::ranges::count(groups, severity, &Group::severity));
}

Digest digestOf(const std::string& name, const Trace& trace) {
    const Stage& last = trace.stages[trace.lastStageIndex()];
    Digest digest{name, verdictOf(trace), true, whyNotInspected(trace), {}, last.lineCoverage, last.variableCoverage};
    for (const FindingGroup& group : trace.groups) {
        const Finding& finding = trace.findings[group.findings.front()];
        digest.groups.push_back({group.severity, lossOf(group, finding), finding.check, passToBlame(finding),
                                 culpritOf(finding), finding.message,
                                 finding.line == 0 ? name : concat(finding.file, ':', finding.line),
                                 count(group.findings), knownFaultOf(finding, trace)});
    }
    return digest;
}

std::string Cause::headline() const {
    return concat(example.check, ", ", example.culprit, ", in ", counted(count(shaders), "shader"));
}

std::string Cause::remedy() const {
    if (example.knownFault != nullptr)
        return example.knownFault->remedy;
    // A saved trace may have a check that this PassLens lacks.
    return findCheck(example.check) == nullptr ? "" : manualOf(example.check).remedy;
}

std::vector<Cause> rankedCauses(const std::vector<Digest>& digests) {
    std::map<std::tuple<Loss, std::string, std::string, std::string>, Cause> byKey;
    for (Index digest = 0; digest < count(digests); ++digest) {
        for (Index index = 0; index < count(digests[digest].groups); ++index) {
            const Digest::Group& group = digests[digest].groups[index];
            Cause& cause =
                byKey[{group.loss, group.check, group.pass, group.knownFault == nullptr ? "" : group.knownFault->id}];
            if (cause.shaders.empty() || group.severity < cause.example.severity)
                cause.example = group;
            if (cause.shaders.empty() || cause.shaders.back().digest != digest)
                cause.shaders.push_back({digest, index});
            cause.findings += group.findings;
        }
    }
    std::vector<Cause> causes;
    causes.reserve(byKey.size());
    for (auto& [key, cause] : byKey)
        causes.push_back(std::move(cause));
    std::ranges::stable_sort(causes, {}, [](const Cause& cause) {
        return std::tuple(cause.example.loss, cause.example.severity, -count(cause.shaders), -cause.findings);
    });
    return causes;
}

} // namespace passlens
