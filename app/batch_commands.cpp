// The commands that work on many inputs or for a long time.
#include "app/commands.h"

#include "app/terminal.h"
#include "core/batch/batch_report.h"
#include "core/batch/compare.h"
#include "core/batch/finished_module.h"
#include "core/pipeline/files.h"
#include "core/pipeline/platform.h"
#include "core/report/comparison_report.h"
#include "core/repro/bundle.h"

#include <algorithm>
#include <iostream>

namespace passlens {
namespace {

batch::WorkList workOf(const CommandOptions& options, const std::vector<std::string>& inputs) {
    batch::WorkList list = batch::listWork(inputs, options.request);
    if (!options.shard.empty())
        keepShard(list, options.shard);
    return list;
}

bool hasFailing(const std::vector<Finding>& findings, const std::string& failOn) {
    return std::ranges::any_of(findings, [&](const Finding& finding) { return fails(finding.severity, failOn); });
}

int compareTree(const CommandOptions& options, const std::vector<batch::Rival>& rivals) {
    if (rivals.size() != 2 || options.inputs.size() > 1)
        throw Refusal(options.inputs.front(), "a folder or a manifest is compared under exactly two toolchains");
    const batch::WorkList list = workOf(options, options.inputs);
    std::vector<std::string> inputs = options.inputs;
    for (const batch::WorkItem& item : list.items)
        inputs.push_back(
            concat(item.request.workingFolder, item.request.workingFolder.empty() ? "" : "/", item.request.input));
    refuseInput(options.output, inputs);
    const Interrupt interrupt;
    ProgressLine progress;
    const std::string cache = options.cache.empty() ? batch::defaultCacheFolder() : options.cache;
    const TreeComparison tree = batch::compareTree(
        list, {rivals[0], rivals[1]}, {options.jobs, cache == "none" ? "" : cache, options.disabledChecks},
        interrupt.token(), [&](Index done) { progress.show(done, count(list.items)); });
    progress.show({});
    deliver(options, comparisonReport(tree, options.format), inputs);
    int status = tree.complete ? kExitDone : kExitBadInput;
    for (const ShaderDrop& shader : tree.shaders) {
        if (!shader.errors[0].empty() || !shader.errors[1].empty())
            printError({shader.errors.at(shader.errors[1].empty() ? 0 : 1), {}, {}});
        if ((options.mostDrop && shader.drop() > *options.mostDrop) || hasFailing(shader.came, options.failOn))
            status = std::max(status, kExitFindings);
        else if (!shader.errors[0].empty() || !shader.errors[1].empty())
            status = kExitBadInput;
    }
    return status;
}

} // namespace

int runReport(const CommandOptions& options) {
    batch::ReportOptions report{
        options.format, options.output,         options.jobs,     options.everyFinding, options.deep,  {},
        options.values, options.disabledChecks, options.baseline, options.traceOutput,  options.inputs};
    report.inputs = valuesOf(options, report.spared);
    const batch::WorkList list = workOf(options, inputsOf(options));
    const std::string failOn = options.failOn.empty() && !options.baseline.empty() ? "warning" : options.failOn;
    const Interrupt interrupt;
    ProgressLine progress;
    int status = kExitDone;
    Index done = 0;
    const bool isComplete = batch::report(list, report, interrupt.token(), [&](Index, const batch::Outcome& outcome) {
        progress.show({});
        if (outcome.error)
            printError(*outcome.error);
        if (!outcome.isComplete)
            status = kExitBadInput;
        else if (!outcome.digest.causes.empty() && fails(outcome.digest.causes.front().severity, failOn))
            status = std::max(status, kExitFindings);
        // Reports on the terminal are progress enough.
        if (++done; !options.output.empty() || !platform::standardOutputIsTerminal())
            progress.show(done, count(list.items));
    });
    progress.show({});
    if (!isComplete)
        std::cerr << "passlens: interrupted; " << done << " of " << list.items.size()
                  << " reports were finished and kept\n";
    return isComplete ? status : kExitBadInput;
}

int runCompare(const CommandOptions& options) {
    const std::vector<std::string> inputs = inputsOf(options);
    std::vector<batch::Rival> rivals{{}};
    if (!options.toolchain.empty())
        rivals.front().toolchain = Toolchain{options.toolchain, {}, {}};
    for (const std::string& input : std::span(inputs).subspan(1))
        rivals.push_back({input, {}, {}});
    // With a second input, one other toolchain is that input's.
    const bool isSecondInputs = rivals.size() == 2 && options.rivals.size() == 1;
    for (const auto& [kind, value] : options.rivals) {
        batch::Rival& rival = isSecondInputs ? rivals.back() : rivals.emplace_back();
        if (kind == "target")
            rival.target = value;
        else if (kind == "name")
            rival.toolchain = toolchainNamed(value);
        else
            rival.toolchain = kind == "dxc" ? Toolchain{{}, value == kNoDxc ? value : namedProgram(value), {}}
                                            : Toolchain{{}, {}, namedProgram(value)};
    }
    if (rivals.size() < 2)
        throw Refusal("compare",
                      "name a second input, or give --against, --against-spirv-opt, --against-dxc or --against-target");
    if (batch::isBatch(inputs.front()))
        return compareTree(options, rivals);
    Request request = options.request;
    request.input = inputs.front();
    const bool deep = options.deep || std::ranges::count(kDeepChecks, options.check) > 0;
    const batch::Contest contest = compareSides(request, rivals, deep, options.disabledChecks, {});
    std::vector<std::string> read = inputs;
    for (const Inspection& side : contest.sides)
        read.insert(read.end(), side.trace.info.dependencies.begin(), side.trace.info.dependencies.end());
    const Comparison& comparison = contest.comparison;
    deliver(options, comparisonReport(comparison, options.format, options.check), read);
    const ShaderDrop ends{.covered = {comparison.sides.front().covered, comparison.sides.back().covered}};
    const bool came = std::ranges::any_of(
        comparison.differences, [&](const Difference& each) { return hasFailing(each.came, options.failOn); });
    return came || (options.mostDrop && ends.drop() > *options.mostDrop) ? kExitFindings : kExitDone;
}

int runReduce(const CommandOptions& options) {
    Request request = options.request;
    request.input = inputsOf(options).front();
    repro::requireRoomForBundle(options.output);
    const Interrupt interrupt;
    ProgressLine progress;
    const repro::Reduction reduction = repro::reduce(
        request,
        {options.check, options.pass, options.variable, options.anonymize, std::chrono::seconds(options.budget)},
        interrupt.token(), [&](const repro::Progress& now) { progress.show(describe(now)); });
    progress.show({});
    writeBundle(reduction, options.output);
    const Trace& trace = reduction.inspection.trace;
    const Finding& finding = trace.findings[trace.openingFinding];
    std::cout << printable(concat(describe(reduction), '\n', nameOf(finding.severity), ": ", finding.message, "; ",
                                  blameFor(finding, trace), " [", finding.check, "]\nThe bundle is in ", options.output,
                                  "; issue.md is the text for a bug report.\n"));
    return kExitDone;
}

int runToolchain(const std::string& action, const Toolchain& toolchain) {
    if (action == "add")
        saveToolchain(toolchain);
    else if (action == "remove")
        forgetToolchain(toolchainNamed(toolchain.name).name);
    for (const Toolchain& each : savedToolchains())
        std::cout << printable(concat(each.name, each.dxc.empty() ? "" : "  --dxc ", each.dxc,
                                      each.spirvOpt.empty() ? "" : "  --spirv-opt ", each.spirvOpt, '\n'));
    return kExitDone;
}

} // namespace passlens
