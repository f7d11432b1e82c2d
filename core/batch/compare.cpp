#include "core/batch/compare.h"

#include "core/batch/batch_report.h"
#include "core/batch/finished_module.h"
#include "core/batch/in_order.h"
#include "core/deep/deep_checks.h"
#include "core/pipeline/files.h"
#include "core/report/summary.h"

#include <algorithm>
#include <set>

namespace passlens::batch {
namespace {

/// By the first thing in which the sides all differ.
std::vector<std::string> labelsOf(const std::vector<Inspection>& sides, const std::vector<Rival>& rivals) {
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
            labels[side] = rivals[side].name().empty() ? namer(sides[side].trace.info) : rivals[side].name();
        if (std::set(labels.begin(), labels.end()).size() == labels.size() &&
            std::ranges::any_of(sides, [&](const Inspection& each) {
                return namer(each.trace.info) != namer(sides.front().trace.info);
            }))
            return labels;
    }
    for (std::size_t side = 0; side < sides.size(); ++side)
        labels[side] = rivals[side].name().empty() ? concat("side ", side + 1) : rivals[side].name();
    return labels;
}

std::string labelOf(const Rival& rival, const Request& common) {
    const Request request = rival.applyTo(common);
    std::vector<std::string> parts{request.dxc == kNoDxc ? "" : request.dxc, request.spirvOpt, rival.target};
    std::erase(parts, "");
    if (!rival.name().empty())
        return rival.name();
    return parts.empty() ? "the default toolchain" : join(parts, ", ");
}

ShaderDrop compareItem(const WorkItem& item, const std::array<Rival, 2>& rivals, const TreeOptions& options,
                       const std::stop_token& stop) {
    constexpr double kNegligible = 1e-6;
    FinishedModule before = finishedModuleOf(rivals[0].applyTo(item.request), options.cacheFolder, stop);
    const FinishedModule after = finishedModuleOf(rivals[1].applyTo(item.request), options.cacheFolder, stop);
    ShaderDrop shader{.input = item.request.input.empty() ? item.request.command : item.request.input,
                      .permutation = item.permutation,
                      .errors = {before.error, after.error}};
    if (!before.error.empty() || !after.error.empty()) {
        shader.regressedPermutations = before.error.empty() ? 1 : 0;
        return shader;
    }
    SourceCoverage whole = before.coverage;
    whole.include(after.coverage);
    shader.covered = {measure(before.coverage, whole), measure(after.coverage, whole)};
    const auto hasGrown = [&](const auto& entry) {
        return entry.second > before.errorsByCheck[entry.first] &&
               std::ranges::count(options.disabledChecks, entry.first) == 0;
    };
    if (shader.drop() < kNegligible && std::ranges::none_of(after.errorsByCheck, hasGrown))
        return shader;
    shader.regressedPermutations = 1;
    try {
        shader.came = compareSides(item.request, {rivals[0], rivals[1]}, false, options.disabledChecks, stop)
                          .comparison.differences.front()
                          .came;
        std::erase_if(shader.came, [](const Finding& finding) { return finding.severity == Severity::Note; });
    } catch (const Refusal& refusal) {
        shader.errors[1] = refusal.error.message;
    }
    return shader;
}

auto badnessOf(const ShaderDrop& shader) {
    return std::tuple(shader.regressedPermutations > 0, shader.drop(), shader.came.size(), !shader.errors[0].empty());
}

} // namespace

Request Rival::applyTo(Request request) const {
    request.input = input.empty() ? request.input : input;
    request.target = target.empty() ? request.target : target;
    if (toolchain)
        toolchain->applyTo(request);
    return request;
}

Contest compareSides(const Request& request, const std::vector<Rival>& rivals, bool deep,
                     const std::vector<std::string>& disabledChecks, const std::stop_token& stop) {
    Contest contest;
    for (const Rival& rival : rivals) {
        InspectionResult result = inspect(rival.applyTo(request), stop);
        if (const auto* failure = std::get_if<Failure>(&result))
            throw Refusal(failure->error);
        Inspection& side = contest.sides.emplace_back(std::move(std::get<Inspection>(result)));
        if (!side.trace.complete)
            throw Refusal(side.trace.info.input, side.trace.info.remarks.front());
        if (deep)
            deep::runDeepChecks(side, rival.applyTo(request), {}, stop);
        disableChecks(side.trace, disabledChecks);
        // Only the ends are compared, and a long pipeline's stages are large.
        for (Index step = 1; step < side.trace.lastStep(); ++step)
            std::tie(side.analyses[step], side.trace.stages[step].snapshot) =
                std::pair(side.analyses.front(), side.analyses.front()->shared);
    }
    const std::vector<std::string> labels = labelsOf(contest.sides, rivals);
    std::vector<TracedSide> sides;
    for (const Inspection& side : contest.sides)
        sides.push_back(
            {labels[sides.size()], toolsOf(side.trace), side.trace, *side.analyses.front(), *side.analyses.back()});
    contest.comparison = compare(sides);
    return contest;
}

Inspection asInspection(const Contest& contest) {
    const Comparison& comparison = contest.comparison;
    Inspector inspector;
    for (const Index side : {0, 1})
        inspector.add({.kind = side == 0 ? Stage::Kind::Input : Stage::Kind::Pass,
                       .pass = comparison.sides[side].label,
                       .snapshot = contest.sides[side].analyses.back()->shared,
                       .isRealResult = true});
    Inspection inspection = inspector.inspection();
    Trace& trace = inspection.trace;
    trace.info = contest.sides.front().trace.info;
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
            finding.step = 1;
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

TreeComparison compareTree(const WorkList& list, const std::array<Rival, 2>& rivals, const TreeOptions& options,
                           const std::stop_token& stop, const std::function<void(Index)>& progress) {
    const Request common = list.items.empty() ? Request{} : list.items.front().request;
    TreeComparison tree{.labels = {labelOf(rivals[0], common), labelOf(rivals[1], common)}};
    std::map<std::string, Index> rowOfInput;
    const auto add = [&](Index, ShaderDrop shader) {
        progress(++tree.modules);
        for (std::size_t side = 0; side < 2; ++side) {
            tree.covered.at(side).lines += shader.covered.at(side).lines;
            tree.covered.at(side).variables += shader.covered.at(side).variables;
        }
        const auto [row, isNew] = rowOfInput.try_emplace(shader.input, count(tree.shaders));
        if (isNew) {
            tree.shaders.push_back(std::move(shader));
            return;
        }
        ShaderDrop& worst = tree.shaders[row->second];
        if (badnessOf(shader) > badnessOf(worst))
            std::swap(shader, worst);
        worst.permutations += shader.permutations;
        worst.regressedPermutations += shader.regressedPermutations;
    };
    tree.complete = forEachInOrder(
        count(list.items), options.jobs, stop,
        [&](Index index, const std::stop_token& own) { return compareItem(list.items[index], rivals, options, own); },
        add);
    std::ranges::stable_sort(tree.shaders, std::greater(), badnessOf);
    return tree;
}

} // namespace passlens::batch
