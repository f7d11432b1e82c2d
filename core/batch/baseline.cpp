#include "core/batch/baseline.h"

#include "core/analysis/finding_match.h"
#include "core/pipeline/files.h"
#include "core/pipeline/json_text.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <ranges>

namespace passlens::batch {
namespace {

using nlohmann::json;

template <typename T>
T fieldOf(const json& object, const char* key) {
    return object.contains(key) && !object[key].is_null() ? object[key].get<T>() : T{};
}

Finding findingOf(const json& entry) {
    Finding finding;
    for (const Severity severity : {Severity::Error, Severity::Note})
        finding.severity = entry.at("severity") == nameOf(severity) ? severity : finding.severity;
    for (const auto& [member, key] : {std::pair(&Finding::check, "check"),
                                      {&Finding::pass, "pass"},
                                      {&Finding::file, "file"},
                                      {&Finding::function, "function"},
                                      {&Finding::variable, "variable"},
                                      {&Finding::inlinedAt, "inlined_at"},
                                      {&Finding::message, "message"}})
        finding.*member = fieldOf<std::string>(entry, key);
    finding.line = fieldOf<std::uint32_t>(entry, "line");
    finding.step = finding.pass == kInputPass ? 0 : 1;
    return finding;
}

/// How many folders, from the file's name up, two paths share.
Index sharedTail(const std::string& one, const std::string& other) {
    const std::string first = '/' + one;
    const std::string second = '/' + other;
    const auto difference = std::ranges::mismatch(std::views::reverse(first), std::views::reverse(second)).in1;
    return static_cast<Index>(std::count(first.rbegin(), difference, '/'));
}

} // namespace

Baseline::Baseline(const std::string& path) try {
    const json file = parseJson(decodeText(readBytes(path)));
    for (const json& report : file.contains("reports") ? file["reports"] : json::array({file})) {
        std::vector<Finding> findings;
        std::ranges::transform(report.at("findings"), std::back_inserter(findings), findingOf);
        reports_.emplace(
            std::pair(normalPath(report.at("input").get<std::string>()), fieldOf<std::string>(report, "permutation")),
            std::move(findings));
    }
} catch (const json::exception& error) {

    throw Refusal(path, concat("this is not a report from --format json: ", causeOf(error)));
}

void Baseline::applyTo(Trace& trace, bool isOnlyInput) const {
    // A tree may have been checked out elsewhere, so the closest path will do.
    const std::string input = normalPath(trace.info.input);
    std::string closest = input;
    Index best = isOnlyInput && reports_.size() == 1 ? -1 : 0;
    if (!reports_.contains({input, trace.info.permutation}))
        for (const auto& [key, findings] : reports_)
            if (const Index shared = sharedTail(key.first, input);
                key.second == trace.info.permutation && shared > best)
                std::tie(best, closest) = std::pair(shared, key.first);
    std::vector<Finding> earlier;
    for (auto [report, end] = reports_.equal_range({closest, trace.info.permutation}); report != end; ++report)
        earlier.insert(earlier.end(), report->second.begin(), report->second.end());
    // A shader that was renamed has its findings under the old name.
    for (Finding& finding : earlier)
        finding.file = fileName(finding.file) == fileName(closest) ? input : finding.file;
    const std::vector<Index> matches = matchFindings(earlier, trace.findings);
    for (Index index = 0; index < count(matches); ++index)
        trace.findings[index].isKnown = matches[index] != kNone;
    trace.knownFindings = count(matches) - static_cast<Index>(std::ranges::count(matches, kNone));
    trace.groups = groupByCause(trace.findings);
}

} // namespace passlens::batch
