#include "app/commands.h"

#include "core/pipeline/files.h"
#include "core/report/report.h"
#include "core/session/session.h"

#include <algorithm>
#include <charconv>
#include <iostream>

namespace passlens {
namespace {

void printError(const InputError& error) {
    std::cerr << printable(concat("passlens: ", error.message, '\n'));
    const std::string file = error.diagnostics.empty() ? "" : error.diagnostics.front().file;
    if (isFile(file))
        std::cerr << printable(
            quoteLine(readSource(file), error.diagnostics.front().line, error.diagnostics.front().column));
}

/// Adds the files that were read to `read`.
ReportEntry inspectInput(const CommandOptions& options, const std::string& input, std::vector<std::string>& read) {
    Request request = options.request;
    request.input = input;
    read.push_back(input);
    InspectionResult result = inspect(request);
    const RunInfo& info = std::holds_alternative<Failure>(result) ? std::get<Failure>(result).info
                                                                  : std::get<Inspection>(result).trace.info;
    read.insert(read.end(), info.dependencies.begin(), info.dependencies.end());
    if (auto* inspection = std::get_if<Inspection>(&result))
        return std::move(inspection->trace);
    printError(std::get<Failure>(result).error);
    return UnreadableInput{input, std::get<Failure>(result).error};
}

void deliver(const CommandOptions& options, const std::string& text, const std::vector<std::string>& read) {
    if (!options.output.empty() && options.output != "-")
        writeOutput(options.output, text, read);
    else if (!(std::cout << text << std::flush))
        throw Refusal("standard output", "cannot be written");
}

/// With --command, the input may be left to the command.
std::vector<std::string> inputsOf(const CommandOptions& options) {
    if (options.inputs.empty() && options.request.command.empty())
        throw Refusal("INPUT", "name a shader, a module or a log, or give --command");
    return options.inputs.empty() ? std::vector<std::string>{""} : options.inputs;
}

/// kNone for the last.
Index stageNumberOf(const CommandOptions& options) {
    Index number = kNone;
    const char* const end = options.stage.data() + options.stage.size();
    if (options.stage != "last" && (std::from_chars(options.stage.data(), end, number).ptr != end || number < 0))
        throw Refusal("--stage", concat("'", options.stage, "' is neither a stage's number nor 'last'"));
    return number;
}

int statusOf(const ReportEntry& entry, const std::string& failOn) {
    const Trace* trace = std::get_if<Trace>(&entry);
    if (trace == nullptr || !trace->complete)
        return kExitBadInput;
    const Severity least = failOn == "error" ? Severity::Error : Severity::Warning;
    return failOn != "never" && !trace->groups.empty() && trace->groups.front().severity <= least ? kExitFindings
                                                                                                  : kExitDone;
}

} // namespace

int runReport(const CommandOptions& options) {
    std::vector<ReportEntry> entries;
    std::vector<std::string> read;
    std::vector<std::string> texts;
    int status = kExitDone;
    for (const std::string& input : inputsOf(options)) {
        ReportEntry& entry = entries.emplace_back(inspectInput(options, input, read));
        status = std::max(status, statusOf(entry, options.failOn));
        if (auto* trace = std::get_if<Trace>(&entry)) {
            texts.push_back(options.format == "text" ? textReport(*trace, options.everyFinding) : "");
            // A report needs stage 0 at most, and a batch would otherwise hold every stage of every shader.
            for (Stage& stage : trace->stages)
                stage.snapshot = trace->stages.front().snapshot;
        }
    }
    if (options.format == "json" && entries.size() > 1)
        deliver(options, jsonReport(entries), read);
    else if (!texts.empty())
        deliver(options, options.format == "json" ? jsonReport(std::get<Trace>(entries.front())) : join(texts, "\n"),
                read);
    return status;
}

int runDump(const CommandOptions& options) {
    const Index number = stageNumberOf(options);
    std::vector<std::string> read;
    const ReportEntry entry = inspectInput(options, inputsOf(options).front(), read);
    const Trace* trace = std::get_if<Trace>(&entry);
    if (trace == nullptr)
        return kExitBadInput;
    const Index last = trace->stages[trace->lastStep()].number;
    if (number > last)
        throw Refusal(trace->info.input, concat("there is no stage ", number, "; the last is ", last));
    if (const Stage& final = trace->stages.back(); final.kind == Stage::Kind::Failed)
        std::cerr << printable(
            concat("passlens: ", final.pass, ' ', final.failure, ", so the last stage is ", last, '\n'));
    const Index step = trace->stepOf(number == kNone ? last : number);
    deliver(options, options.format == "json" ? jsonDump(*trace, step) : textDump(*trace, step), read);
    return statusOf(entry, "never");
}

int runConvert(CommandOptions options) {
    options.request.conversion.stage = stageNumberOf(options);
    options.request.conversion.pdbName = fileName(options.pdbOutput);
    std::vector<std::string> read;
    ReportEntry entry = inspectInput(options, inputsOf(options).front(), read);
    Trace* trace = std::get_if<Trace>(&entry);
    if (trace == nullptr)
        return kExitBadInput;
    const bool toStandardOutput = options.output == "-";
    if (trace->product && !options.pdbOutput.empty() && trace->product->pdb.empty())
        throw Refusal(trace->info.input, "there is no PDB to write, since the result is not DXIL with debug info");
    if (trace->product && toStandardOutput)
        deliver(options, trace->product->content, read);
    else if (trace->product)
        saveProductAs(*trace->product, options.output, options.pdbOutput, read);
    (toStandardOutput ? std::cerr : std::cout)
        << (options.format == "json" ? jsonReport(*trace) : conversionReport(*trace));
    if (!trace->product) {
        const Stage& last = trace->stages.back();
        const std::string cause =
            last.kind == Stage::Kind::Failed ? concat(last.pass, ' ', last.failure) : trace->info.remarks.front();
        std::cerr << printable(concat("passlens: ", trace->info.input, ": nothing was written: ", cause, '\n'));
        return trace->complete ? kExitFindings : kExitBadInput;
    }
    std::erase_if(trace->groups, std::mem_fn(&FindingGroup::healed));
    return statusOf(entry, options.failOn);
}

} // namespace passlens
