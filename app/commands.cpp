#include "app/commands.h"

#include "core/deep/deep_checks.h"
#include "core/deep/values_file.h"
#include "core/pipeline/files.h"
#include "core/report/report.h"
#include "core/report/step_report.h"
#include "core/session/session.h"
#include "core/stepper/seeds.h"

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

/// Adds the files that were read to `read`, and prints the error if it fails.
InspectionResult inspectAloud(const Request& request, std::vector<std::string>& read) {
    read.push_back(request.input);
    InspectionResult result = inspect(request);
    const auto* failure = std::get_if<Failure>(&result);
    const RunInfo& info = failure != nullptr ? failure->info : std::get<Inspection>(result).trace.info;
    read.insert(read.end(), info.dependencies.begin(), info.dependencies.end());
    if (failure != nullptr)
        printError(failure->error);
    return result;
}

Request requestFor(const CommandOptions& options, const std::string& input) {
    Request request = options.request;
    request.input = input;
    return request;
}

stepper::Inputs valuesOf(const CommandOptions& options, std::vector<std::string>& read) {
    stepper::Inputs inputs = options.values.empty() ? stepper::Inputs{} : deep::readValues(options.values, read);
    inputs.seed = options.seed.value_or(inputs.seed);
    return inputs;
}

/// Stage 0 has inputs that the passes go on to remove.
void requireKnownValues(const CommandOptions& options, const stepper::Inputs& inputs, const Inspection& inspection) {
    if (!options.values.empty())
        deep::requireKnownNames(inputs, *deep::Runnables(inspection, {0}, options.request.limits, {})[0].executable,
                                options.values);
}

ReportEntry inspectInput(const CommandOptions& options, const std::string& input, std::vector<std::string>& read) {
    const stepper::Inputs inputs = valuesOf(options, read);
    InspectionResult result = inspectAloud(requestFor(options, input), read);
    auto* inspection = std::get_if<Inspection>(&result);
    if (inspection == nullptr)
        return UnreadableInput{input, std::get<Failure>(result).error};
    if (options.inputs.size() == 1)
        requireKnownValues(options, inputs, *inspection);
    if (options.deep)
        deep::runDeepChecks(*inspection, requestFor(options, input), inputs);
    return std::move(inspection->trace);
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

Index stepNumbered(Index number, const Trace& trace) {
    const Index last = trace.stages[trace.lastStep()].number;
    if (number > last)
        throw Refusal(trace.info.input, concat("there is no stage ", number, "; the last is ", last));
    if (const Stage& final = trace.stages.back(); final.kind == Stage::Kind::Failed)
        std::cerr << printable(
            concat("passlens: ", final.pass, ' ', final.failure, ", so the last stage is ", last, '\n'));
    return trace.stepOf(number == kNone ? last : number);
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
    const Index step = stepNumbered(number, *trace);
    deliver(options, options.format == "json" ? jsonDump(*trace, step) : textDump(*trace, step), read);
    return statusOf(entry, "never");
}

int runStep(const CommandOptions& options) {
    const Index number = stageNumberOf(options);
    std::vector<std::string> read;
    stepper::Inputs inputs = valuesOf(options, read);
    const InspectionResult result = inspectAloud(requestFor(options, inputsOf(options).front()), read);
    const auto* inspection = std::get_if<Inspection>(&result);
    if (inspection == nullptr)
        return kExitBadInput;
    const Trace& trace = inspection->trace;
    const Index step = stepNumbered(number, trace);
    const stepper::Runnable runnable = deep::Runnables(*inspection, {step}, options.request.limits, {})[step];
    const stepper::Debugger debugger = stepper::debuggerNamed(options.debugger);
    if (!runnable.executable->obstacle.empty())
        throw Refusal(trace.info.input,
                      concat("stage ", trace.stages[step].number, " cannot be run: the interpreter does not support ",
                             runnable.executable->obstacle));
    if (!reads(debugger, runnable.stage->snapshot))
        throw Refusal(trace.info.input, "PIX debugs DXIL, and this is SPIR-V; compile it with --target dxil");
    requireKnownValues(options, inputs, *inspection);
    if (!options.seed && inputs.seed == 0)
        inputs.seed = chooseSeeds(runnable, inputs, 1).seeds.front();
    stepper::Debuggee debuggee(runnable, inputs, debugger);
    deliver(options, options.format == "json" ? jsonSteps(trace, step, debuggee) : textSteps(trace, step, debuggee),
            read);
    return trace.complete ? kExitDone : kExitBadInput;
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
