#include "core/report/json_writer.h"
#include "core/report/known_faults.h"
#include "core/report/report.h"
#include "core/report/summary.h"

#include <cmath>

namespace passlens {
namespace {

Json toolJson(const Tool& tool) {
    return tool.ran() ? Json{{"name", tool.name}, {"version", tool.version}, {"path", orNull(tool.path)}} : Json();
}

Json placeJson(const std::optional<Place>& place) {
    return place ? Json{{"scope", orNull(place->scope)},
                        {"file", orNull(place->file)},
                        {"line", orNull(place->line)},
                        {"column", orNull(place->column)}}
                 : Json();
}

Json shareJson(const std::optional<double>& share) {
    constexpr double kPlaces = 10'000;
    return share ? Json(std::round(*share * kPlaces) / kPlaces) : Json();
}

/// Null for a stage that is not PassLens's own.
Json editsJson(const Stage& stage) {
    Json edits = stage.work == Stage::Work::External ? Json() : Json::array();
    for (const Edit& edit : stage.edits)
        edits.push_back({{"kind", nameOf(edit.kind)},
                         {"variable", orNull(edit.variable)},
                         {"function", orNull(edit.function)},
                         {"file", orNull(edit.file)},
                         {"line", orNull(edit.line)},
                         {"reason", edit.reason}});
    return edits;
}

Json stagesJson(const Trace& trace) {
    Json stages = Json::array();
    for (const Stage& stage : trace.stages)
        if (stage.kind != Stage::Kind::Reload)
            stages.push_back({{"index", stage.number},
                              {"pass", stage.pass},
                              {"changed", stage.changed},
                              {"line_coverage", shareJson(stage.lineCoverage)},
                              {"variable_coverage", shareJson(stage.variableCoverage)},
                              {"variable_instances", stage.variableInstances},
                              {"function", orNull(stage.subject)},
                              {"failure", orNull(stage.failure)},
                              {"edits", editsJson(stage)}});
    return stages;
}

Json reproductionJson(const std::optional<Reproduction>& run) {
    if (!run)
        return {};
    const auto objectOf = [](const std::vector<std::pair<std::string, std::string>>& values) {
        Json object = Json::object();
        for (const auto& [name, value] : values)
            object[name] = Json::accept(value) ? Json::parse(value) : Json(value);
        return object;
    };
    return {{"seed", run->seed},
            {"debugger", run->debugger},
            {"seen_in", orNull(run->seenIn)},
            {"inputs", objectOf(run->inputs)},
            {"set", objectOf(run->steered)},
            {"wave_size", run->waveSize == 0 ? Json() : Json(run->waveSize)}};
}

Json runsJson(const std::optional<Runs>& runs) {
    if (!runs)
        return {};
    Json unreached = Json::array();
    for (const Place& place : runs->unreached)
        unreached.push_back({{"file", place.file}, {"line", place.line}});
    return {{"stage", runs->stage},
            {"seeds", runs->seeds},
            {"steered", runs->steered},
            {"lines", runs->lines == 0 ? Json() : Json(runs->lines)},
            {"unreached_lines", unreached}};
}

Json reportJson(const Trace& trace) {
    const RunInfo& info = trace.info;
    std::vector<Index> groupOfFinding(trace.findings.size());
    Json groups = Json::array();
    for (const FindingGroup& group : trace.groups) {
        for (const Index finding : group.findings)
            groupOfFinding[finding] = count(groups);
        const Finding& first = trace.findings[group.findings.front()];
        groups.push_back({{"check", first.check},
                          {"severity", nameOf(group.severity)},
                          {"pass", first.pass},
                          {"findings", group.findings}});
    }
    Json findings = Json::array();
    for (const Finding& finding : trace.findings) {
        Json entry = findingJson(finding);
        entry["healed_at"] = finding.healedAt ? Json(trace.stages[*finding.healedAt].number) : Json();
        entry["group"] = finding.isKnown ? Json() : Json(groupOfFinding[findings.size()]);
        entry["in_baseline"] = trace.knownFindings ? Json(finding.isKnown) : Json();
        const KnownFault* const known = knownFaultOf(finding, trace);
        entry["known_fault"] = known == nullptr ? Json() : Json(known->id);
        findings.push_back(std::move(entry));
    }
    Json skipped = Json::array();
    for (const SkippedCheck& each : trace.skippedChecks)
        skipped.push_back({{"check", each.check}, {"reason", each.reason}});
    std::vector<std::string> remarks = info.remarks;
    if (const std::string next = nextStepOf(trace); !next.empty())
        remarks.push_back(next);
    return {{"schema", kSchemaVersion},
            {"input", info.input},
            {"permutation", orNull(info.permutation)},
            {"verdict", verdictOf(trace)},
            {"complete", trace.complete && info.shortfall.kind != Shortfall::Kind::InputCutShort},
            {"not_inspected", orNull(whyNotInspected(trace))},
            {"checks_revision", kChecksRevision},
            {"tools",
             {{"passlens", PASSLENS_VERSION},
              {"compiler", toolJson(info.compiler)},
              {"optimiser", toolJson(info.optimiser)},
              {"validator", toolJson(info.validator)}}},
            {"format", trace.stages.front().snapshot->format},
            {"entry", orNull(info.entry)},
            {"profile", orNull(info.profile)},
            {"target", orNull(info.target)},
            {"target_env", orNull(info.targetEnvironment)},
            {"defines", info.defines},
            {"arguments", info.compilerArguments},
            {"passes", orNull(info.passes)},
            {"locals", nameOf(info.locals)},
            {"matches_loaded_code", orNull(trace.matchesLoadedCode)},
            {"remarks", remarks},
            {"stages", stagesJson(trace)},
            {"findings", findings},
            {"groups", groups},
            {"skipped_checks", skipped},
            {"runs", runsJson(trace.runs)}};
}

} // namespace

std::string jsonReport(const Trace& trace) {
    return serialise(reportJson(trace));
}

Json findingJson(const Finding& finding) {
    return {{"check", finding.check},
            {"severity", nameOf(finding.severity)},
            {"stage", finding.stage},
            {"pass", finding.pass},
            {"file", orNull(finding.file)},
            {"line", orNull(finding.line)},
            {"column", orNull(finding.column)},
            {"function", orNull(finding.function)},
            {"variable", orNull(finding.variable)},
            {"inlined_at", orNull(finding.inlinedAt)},
            {"message", finding.message},
            {"explanation", finding.consequence},
            {"detail", orNull(finding.detail)},
            {"before", placeJson(finding.before)},
            {"after", placeJson(finding.after)},
            {"may_be_older", finding.mayBeOlder},
            {"reproduce", reproductionJson(finding.reproduction)}};
}

Json leftOutJson(const std::vector<LeftOut>& leftOut) {
    Json list = Json::array();
    for (const LeftOut& each : leftOut)
        list.push_back({{"path", each.path}, {"reason", each.reason}});
    return list;
}

std::string jsonReport(const UnreadableInput& input) {
    return serialise({{"schema", kSchemaVersion},
                      {"input", input.input},
                      {"permutation", orNull(input.permutation)},
                      {"error", input.error.message},
                      {"complete", false},
                      {"not_inspected", input.error.message},
                      {"stages", Json::array()},
                      {"findings", Json::array()}});
}

} // namespace passlens
