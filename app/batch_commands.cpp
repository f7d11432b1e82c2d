// The commands that work on many inputs or for a long time.
#include "app/commands.h"

#include "app/terminal.h"
#include "core/batch/batch_report.h"
#include "core/compare/side_cache.h"
#include "core/reduce/bundle.h"
#include "core/report/comparison_report.h"
#include "core/report/known_faults.h"
#include "core/support/files.h"
#include "core/support/interrupt.h"
#include "core/support/platform.h"

#include <algorithm>
#include <iostream>
#include <map>

namespace passlens {
namespace {

int statusOfLeftOut(const CommandOptions& options, const batch::WorkList& list) {
    int status = kExitDone;
    for (const LeftOut& each : list.leftOut)
        status = std::max(status, statusOfGap(options, each.path, each.mayHideShader ? each.reason : ""));
    return status;
}

/// The one rule for a file and for each shader of a tree.
int statusOfChange(const CommandOptions& options, const std::vector<Finding>& came, double drop) {
    const auto isFailing = [&](const Finding& finding) { return fails(finding.severity, options.failOn); };
    return std::ranges::any_of(came, isFailing) || (options.mostDrop && drop > *options.mostDrop) ? kExitFindings
                                                                                                  : kExitDone;
}

Request withChecking(const CommandOptions& options) {
    Request request = options.request;
    request.checking = {options.deep ? Checking::Depth::Reruns : depthFor(options.check), options.disabledChecks,
                        std::make_shared<const stepper::Inputs>(valuesOf(options)), false,
                        options.debugger == "renderdoc-live"};
    return request;
}

/// `kind` is the name of the program's option.
Toolchain toolchainOf(const std::string& kind, const std::string& program) {
    const std::map<std::string, std::string Toolchain::*> fields{{"dxc", &Toolchain::dxc},
                                                                 {"glslang", &Toolchain::glslang},
                                                                 {"slangc", &Toolchain::slangc},
                                                                 {"spirv-opt", &Toolchain::spirvOpt}};
    Toolchain toolchain;
    toolchain.*fields.at(kind) = kind == "dxc" && program == kNoDxc ? program : namedProgram(program);
    return toolchain;
}

int compareTree(const CommandOptions& options, const std::vector<batch::Configuration>& configurations) {
    if (configurations.size() != 2 || options.inputs.size() > 1)
        throw UserError(options.inputs.front(), "a folder or a manifest is compared under exactly two toolchains");
    const batch::WorkList list = batch::listWork(options.inputs, withChecking(options));
    OutputFiles& outputs = *options.outputs;
    protectInputs(list, outputs);
    const Index document = outputs.open(options.output);
    const GracefulStop interrupt;
    ProgressLine progress;
    const std::string cache = options.cache.empty() ? batch::defaultCacheFolder() : options.cache;
    const TreeComparison tree = batch::compareTree(
        list, {configurations[0], configurations[1]}, {options.jobs, options.shard, cache == "none" ? "" : cache},
        interrupt.token(), [&](Index done, Index total) { progress.show(done, total); });
    progress.show({});
    outputs.write(document, comparisonReport(tree, list.leftOut, options.format));
    outputs.commit();
    int status = tree.complete ? statusOfLeftOut(options, list) : kExitBadInput;
    for (const ShaderDrop& shader : tree.shaders) {
        const std::string& error = shader.errors.at(shader.errors[1].empty() ? 0 : 1);
        if (!error.empty())
            printError({error, {}, {}});
        status = std::max({status, error.empty() ? kExitDone : kExitBadInput,
                           statusOfGap(options, shader.input, shader.notInspected),
                           statusOfChange(options, shader.came, shader.drop)});
    }
    return status;
}

} // namespace

int runReport(const CommandOptions& options) {
    const batch::ReportOptions report{.format = options.format,
                                      .output = options.output,
                                      .jobs = options.jobs,
                                      .everyFinding = options.everyFinding,
                                      .baseline = options.baseline,
                                      .baselineOutput = options.baselineOutput,
                                      .accepted = options.accepted,
                                      .traceOutput = options.traceOutput,
                                      .shard = options.shard,
                                      .isGate = isGate(options)};
    const batch::WorkList list = batch::listWork(inputsOf(options), withChecking(options));
    const Index total = count(itemsOfShard(list, options.shard));
    const std::string failOn = options.failOn.empty() && !options.baseline.empty() ? "warning" : options.failOn;
    const GracefulStop interrupt;
    ProgressLine progress;
    int status = kExitDone;
    Index done = 0;
    const auto onOutcome = [&](Index, const batch::Outcome& outcome) {
        const Digest& digest = outcome.digest;
        progress.show({});
        if (outcome.error)
            printError(*outcome.error);
        else
            status = std::max(status, statusOfGap(options, digest.name, digest.notInspected));
        if (!outcome.isComplete)
            status = kExitBadInput;
        else if (!digest.groups.empty() && fails(digest.groups.front().severity, failOn))
            status = std::max(status, kExitFindings);
        // JSON that flows to the terminal is progress enough.
        if (++done; !options.output.empty() || !platform::standardOutputIsTerminal() ||
                    (done < total && options.format != "json" && options.format != "sarif"))
            progress.show(done, total);
    };
    const bool isComplete = batch::report(list, report, *options.outputs, interrupt.token(), onOutcome);
    progress.show({});
    if (!isComplete)
        std::cerr << "passlens: interrupted; " << done << " of " << total << " reports were finished and kept\n";
    return isComplete ? std::max(status, statusOfLeftOut(options, list)) : kExitBadInput;
}

int runCompare(const CommandOptions& options) {
    const std::vector<std::string> inputs = inputsOf(options);
    std::vector<batch::Configuration> configurations{{}};
    if (!options.toolchain.empty())
        configurations.front().toolchain = Toolchain{options.toolchain, {}, {}};
    for (const std::string& input : std::span(inputs).subspan(1))
        configurations.push_back({input, {}, {}});
    // With a second input, one other toolchain is that input's.
    const bool isSecondInputs = configurations.size() == 2 && options.configurations.size() == 1;
    for (const auto& [kind, value] : options.configurations) {
        batch::Configuration& configuration = isSecondInputs ? configurations.back() : configurations.emplace_back();
        if (kind == "target")
            configuration.target = value;
        else if (kind == "name")
            configuration.toolchain = toolchainNamed(value);
        else
            configuration.toolchain = toolchainOf(kind, value);
    }
    if (configurations.size() < 2)
        throw UserError("compare", "name a second input, or give --against or an option such as --against-dxc");
    if (batch::isBatch(inputs.front()))
        return compareTree(options, configurations);
    Request request = withChecking(options);
    request.input = inputs.front();
    const Comparison comparison = compareSides(request, configurations, {}).comparison;
    deliver(options, comparisonReport(comparison, options.format, options.check));
    int status = kExitDone;
    for (const ComparedSide& side : comparison.sides)
        status = std::max(status, statusOfGap(options, side.label, side.notInspected));
    for (const Difference& each : comparison.differences)
        status = std::max(status, statusOfChange(options, each.came, comparison.drop()));
    return status;
}

int runReduce(const CommandOptions& options) {
    Request request = withChecking(options);
    request.input = inputsOf(options).front();
    repro::requireRoomForBundle(options.output);
    const GracefulStop interrupt;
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

int runKnownFaults(const std::string& id) {
    if (!id.empty()) {
        const KnownFault* const fault = knownFaultNamed(id);
        if (fault == nullptr)
            throw UserError(id, "no known fault has this name; `passlens-cli known-faults` lists them");
        std::cout << fault->markdown;
        return kExitDone;
    }
    for (std::string tool; const KnownFault& fault : knownFaults()) {
        if (const std::string previous = std::exchange(tool, fault.tool); previous != tool)
            std::cout << (previous.empty() ? "" : "\n") << tool << '\n';
        std::cout << wrapped(concat(fault.id, ": ", fault.title), "  ");
    }
    return kExitDone;
}

int runToolchain(const std::string& action, const Toolchain& toolchain) {
    if (action == "add")
        saveToolchain(toolchain);
    else if (action == "remove")
        forgetToolchain(toolchainNamed(toolchain.name).name);
    for (const Toolchain& each : savedToolchains())
        std::cout << printable(concat(each.name, "  ", each.options(), '\n'));
    return kExitDone;
}

} // namespace passlens
