// The commands that write modules: convert, and repair of one input or of many.
#include "app/commands.h"
#include "app/terminal.h"
#include "core/batch/batch_report.h"
#include "core/batch/in_order.h"
#include "core/batch/output_names.h"
#include "core/driver/driver.h"
#include "core/support/files.h"
#include "core/support/interrupt.h"

#include <algorithm>
#include <iostream>

namespace passlens {
namespace {

/// Says why, if nothing was made.
int statusOf(const CommandOptions& options, const std::string& name, const Trace& trace) {
    if (!trace.generated) {
        const Stage& last = trace.stages.back();
        const std::string cause =
            last.kind == Stage::Kind::Failed ? concat(last.pass, ' ', last.failure) : whyNotInspected(trace);
        std::cerr << printable(concat("passlens: ", name, ": nothing was written: ", cause, '\n'));
        return trace.complete ? kExitFindings : kExitBadInput;
    }
    if (const int status = statusOfGap(options, name, whyNotInspected(trace)); status != kExitDone)
        return status;
    const auto isLeft = [&](const FindingGroup& group) {
        return !group.healed && fails(group.severity, options.failOn);
    };
    return std::ranges::any_of(trace.groups, isLeft) ? kExitFindings : kExitDone;
}

} // namespace

int runConvert(CommandOptions options) {
    options.request.conversion.stage = stageNumberOf(options);
    options.request.conversion.pdbName = fileName(options.pdbOutput);
    std::optional<Inspection> inspection = inspectAloud(options);
    if (!inspection)
        return kExitBadInput;
    const Trace& trace = inspection->trace;
    if (trace.generated && !options.pdbOutput.empty() && trace.generated->pdb.empty())
        throw UserError(trace.info.input, "there is no PDB to write, since the result is not DXIL with debug info");
    if (trace.generated) {
        options.outputs->add(options.output, *trace.generated, options.pdbOutput);
        options.outputs->commit();
    }
    (options.output == "-" ? std::cerr : std::cout)
        << (options.format == "json" ? jsonReport(trace) : conversionReport(trace));
    return statusOf(options, trace.info.input, trace);
}

int runRepairOfMany(CommandOptions options) {
    using Folders = OutputFiles::Folders;
    if (options.output == "-" || isFile(options.output))
        throw UserError(options.output, "several shaders give several modules, so -o must name a folder");
    options.request.conversion.stage = stageNumberOf(options);
    const batch::WorkList list = batch::listWork(options.inputs, options.request);
    const std::vector<std::string> names = batch::outputNamesOf(list);
    const std::vector<Index> items = itemsOfShard(list, options.shard);
    protectInputs(list, *options.outputs);
    const auto repair = [&](Index at, const std::stop_token& stop) {
        Request request = list.items[items[at]].request;
        request.conversion.pdbName = options.pdbOutput.empty() ? "" : concat(fileName(names[items[at]]), ".pdb");
        return inspect(request, stop);
    };
    ReportSeries json("json", true, false);
    std::string account = options.format == "json" ? json.opening() : "";
    ProgressLine progress;
    int status = kExitDone;
    bool hasAll = true;
    const auto take = [&](Index at, InspectionResult result) {
        const batch::WorkItem& item = list.items[items[at]];
        progress.show({});
        auto* const inspection = std::get_if<Inspection>(&result);
        if (inspection == nullptr)
            printError(std::get<Failure>(result).error);
        status =
            std::max(status, inspection == nullptr ? kExitBadInput : statusOf(options, item.name(), inspection->trace));
        progress.show(at + 1, count(items));
        if (inspection == nullptr || !inspection->trace.generated) {
            hasAll = false;
            return;
        }
        Trace& trace = inspection->trace;
        trace.info.permutation = item.permutation;
        const GeneratedFile generated = trace.generated.value_or(GeneratedFile{});
        const std::string path =
            concat(options.output, '/', batch::withExtension(names[items[at]], generated.extension));
        options.outputs->add(path, generated.content, Folders::Make);
        if (!generated.pdb.empty())
            options.outputs->add(concat(options.pdbOutput, '/', names[items[at]], ".pdb"), generated.pdb,
                                 Folders::Make);
        account += options.format == "json" ? json.add(json.pieceOf(*inspection), digestOf(item.name(), trace))
                                            : concat(printable(onOneLine(concat(item.name(), " -> ", path))), '\n',
                                                     conversionReport(trace), '\n');
    };
    const GracefulStop interrupt;
    const bool isComplete = batch::forEachInOrder(count(items), options.jobs, interrupt.token(), repair, take);
    progress.show({});
    if (!isComplete || !hasAll) {
        std::cerr << "passlens: no file was written, since not every shader was repaired\n";
        return isComplete ? status : kExitBadInput;
    }
    options.outputs->commit();
    std::cout << account
              << (options.format == "json" ? json.ending({true, list.leftOut, options.shard})
                                           : printable(wrapped(join(describeLeftOut(list.leftOut), " "), "")));
    for (const LeftOut& each : list.leftOut)
        status = std::max(status, statusOfGap(options, each.path, each.mayHideShader ? each.reason : ""));
    return status;
}

} // namespace passlens
