#include "core/compare/compare.h"

#include "core/report/summary.h"
#include "core/support/files.h"

#include <algorithm>
#include <set>

namespace passlens::batch {
namespace {

/// By the first thing in which the sides all differ.
std::vector<std::string> labelsOf(const std::vector<Inspection>& sides,
                                  const std::vector<Configuration>& configurations) {
    const auto versionOf = [](const Tool& tool) { return concat(tool.name, ' ', tool.version); };
    const std::vector<std::function<std::string(const RunInfo&)>> namers{
        [](const RunInfo& info) { return std::string(fileName(info.input)); },
        [](const RunInfo& info) { return info.input; },
        [](const RunInfo& info) { return info.target == "dxil" ? "DXIL" : "SPIR-V"; },
        [&](const RunInfo& info) { return versionOf(info.compiler); },
        [&](const RunInfo& info) { return versionOf(info.optimiser); },
        [](const RunInfo& info) { return concat(describe(info.compiler), ", ", describe(info.optimiser)); }};
    std::vector<std::string> labels(sides.size());
    for (const auto& namer : namers) {
        for (std::size_t side = 0; side < sides.size(); ++side)
            labels[side] =
                configurations[side].name().empty() ? namer(sides[side].trace.info) : configurations[side].name();
        if (std::set(labels.begin(), labels.end()).size() == labels.size() &&
            std::ranges::any_of(sides, [&](const Inspection& each) {
                return namer(each.trace.info) != namer(sides.front().trace.info);
            }))
            return labels;
    }
    for (std::size_t side = 0; side < sides.size(); ++side)
        labels[side] = configurations[side].name().empty() ? concat("side ", side + 1) : configurations[side].name();
    return labels;
}

Inspection asTwoStages(const ComparedRuns& runs, Identity identity) {
    Inspector inspector(identity);
    for (const Index side : {0, 1})
        inspector.add({.kind = side == 0 ? Stage::Kind::Input : Stage::Kind::Pass,
                       .pass = runs.comparison.sides[side].label,
                       .snapshot = runs.sides[side].analyses.back()->shared,
                       .isRealResult = true},
                      false);
    return inspector.inspection();
}

/// How many call paths and variable instances of the first stage the second has too.
std::size_t pairedThings(const Inspection& inspection) {
    const StageAnalysis& before = *inspection.analyses.front();
    const StageAnalysis& after = *inspection.analyses.back();
    std::unordered_set<Hash> paths;
    for (const CallPath& path : after.calls.paths())
        paths.insert(path.id);
    std::size_t paired = 0;
    for (const CallPath& path : before.calls.paths())
        paired += paths.count(path.id);
    for (Index instance = 0; instance < count(before.variables.instances); ++instance)
        paired += static_cast<std::size_t>(after.findInstance(before.instanceId(instance)) != kNone);
    return paired;
}

} // namespace

Request Configuration::applyTo(Request request) const {
    request.input = input.empty() ? request.input : input;
    request.target = target.empty() ? request.target : target;
    if (toolchain)
        toolchain->applyTo(request);
    return request;
}

Inspection inspectSide(const Request& request, const std::stop_token& stop) {
    InspectionResult result = inspectBriefly(request, stop);
    if (const auto* failure = std::get_if<Failure>(&result))
        throw UserError(failure->error);
    auto& side = std::get<Inspection>(result);
    if (!side.trace.complete)
        throw UserError(side.trace.info.input, whyNotInspected(side.trace));
    return std::move(side);
}

ComparedRuns compareSides(const Request& request, const std::vector<Configuration>& configurations,
                          const std::stop_token& stop) {
    ComparedRuns runs;
    const bool isDeep = request.checking.depth != Checking::Depth::Static;
    for (const Configuration& configuration : configurations)
        runs.sides.push_back(inspectSide(configuration.applyTo(request), stop));
    const std::vector<std::string> labels = labelsOf(runs.sides, configurations);
    std::vector<SideResult> results;
    for (std::size_t at = 0; at < runs.sides.size(); ++at) {
        Inspection& side = runs.sides[at];
        if (isDeep && at > 0)
            checkAgainstEachOther(runs.sides[at - 1], side, {labels[at - 1], labels[at]}, request, stop);
        results.push_back(resultOf(side.trace, *side.analyses.front(), *side.analyses.back()));
    }
    runs.comparison = compare(results);
    runs.comparison.input = runs.sides.front().trace.info.input;
    for (std::size_t side = 0; side < labels.size(); ++side) {
        runs.comparison.sides[side].label = labels[side];
        runs.comparison.sides[side].tools = toolsOf(runs.sides[side].trace);
        for (const SkippedCheck& skipped : runs.sides[side].trace.skippedChecks)
            if (const Check* check = findCheck(skipped.check);
                check != nullptr && check->when == Check::When::OnComparison)
                runs.comparison.sides[side].notCompared = skipped.reason;
    }
    return runs;
}

Inspection asInspection(const ComparedRuns& runs) {
    const Comparison& comparison = runs.comparison;
    Inspection inspection = asTwoStages(runs, Identity::ByName);
    // Exact keys tell blocks and columns apart, but pair nothing if the two sides describe the source differently.
    if (Inspection exact = asTwoStages(runs, Identity::Exact); pairedThings(exact) >= pairedThings(inspection))
        inspection = std::move(exact);
    Trace& trace = inspection.trace;
    trace.info = runs.sides.front().trace.info;
    trace.info.canRecompile = false;
    trace.info.isComparison = true;
    trace.info.remarks = {concat("Before: ", comparison.sides[0].tools, " After: ", comparison.sides[1].tools)};
    trace.findings.clear();
    trace.skippedChecks.clear();
    for (const Index side : {0, 1}) {
        trace.stages[side].lineCoverage = comparison.sides[side].covered.lines.value();
        trace.stages[side].variableCoverage = comparison.sides[side].covered.variables.value();
        for (Finding finding : side == 0 ? comparison.differences.front().went : comparison.differences.front().came) {
            finding.cause += side == 0 ? ", went" : ", came";
            finding.message.insert(0, side == 0 ? "went: " : "came: ");
            finding.stageIndex = 1;
            finding.healedAt = side == 0 ? std::optional(1) : std::nullopt;
            finding.instruction = finding.instructionBefore = kNone;
            finding.reproduction.reset();
            trace.findings.push_back(std::move(finding));
        }
    }
    trace.groups = groupByCause(trace.findings);
    trace.complete = true;
    return inspection;
}

} // namespace passlens::batch
