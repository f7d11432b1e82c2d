#include "app/commands.h"

#include "core/debugger/values/values_file.h"
#include "core/driver/driver.h"
#include "core/explain/why.h"
#include "core/report/report.h"
#include "core/support/files.h"

#include <algorithm>
#include <charconv>
#include <iostream>

namespace passlens {

std::optional<Inspection> inspectAloud(const CommandOptions& options) {
    Request request = options.request;
    request.input = inputsOf(options).front();
    InspectionResult result = inspect(request);
    auto* inspection = std::get_if<Inspection>(&result);
    if (inspection == nullptr) {
        printError(std::get<Failure>(result).error);
        return std::nullopt;
    }
    return std::move(*inspection);
}

Index stageNumberOf(const CommandOptions& options) {
    Index number = kNone;
    const char* const end = options.stage.data() + options.stage.size();
    if (options.stage != "last" && (std::from_chars(options.stage.data(), end, number).ptr != end || number < 0))
        throw UserError("--stage", concat("'", options.stage, "' is neither a stage's number nor 'last'"));
    return number;
}

Index indexOfStageNumbered(Index number, const Trace& trace) {
    const Index last = trace.stages[trace.lastStageIndex()].number;
    if (number > last)
        throw UserError(trace.info.input, concat("there is no stage ", number, "; the last is ", last));
    if (const Stage& final = trace.stages.back(); final.kind == Stage::Kind::Failed)
        std::cerr << printable(
            concat("passlens: ", final.pass, ' ', final.failure, ", so the last stage is ", last, '\n'));
    return trace.indexOfStage(number == kNone ? last : number);
}

void printError(const InputError& error) {
    std::cerr << printable(concat("passlens: ", onOneLine(error.message), '\n'));
    const std::string file = error.diagnostics.empty() ? "" : error.diagnostics.front().file;
    if (isFile(file))
        std::cerr << printable(
            quoteLine(readSource(file), error.diagnostics.front().line, error.diagnostics.front().column));
}

std::vector<std::string> inputsOf(const CommandOptions& options) {
    if (options.inputs.empty() && options.request.command.empty())
        throw UserError("INPUT", "name a shader, a module or a log, or give --command");
    return options.inputs.empty() ? std::vector<std::string>{""} : options.inputs;
}

stepper::Inputs valuesOf(const CommandOptions& options) {
    stepper::Inputs inputs = options.values.empty() ? stepper::Inputs{} : stepper::readValues(options.values);
    inputs.seed = options.seed.value_or(inputs.seed);
    inputs.waveSize = options.waveSize;
    inputs.invocation = options.invocation;
    for (const std::string_view setting : options.settings) {
        const std::size_t sign = setting.rfind('=');
        if (sign == std::string_view::npos || !inputs.set(setting.substr(0, sign), setting.substr(sign + 1)))
            throw UserError("--set", concat('\'', setting, "' is not a name and a number, as in uv.x=0.5"));
        inputs.path = inputs.path.empty() ? "--set" : inputs.path;
    }
    return inputs;
}

void deliver(const CommandOptions& options, const std::string& text) {
    options.outputs->add(options.output, text);
    options.outputs->commit();
}

bool fails(Severity severity, const std::string& failOn) {
    return (failOn == "error" && severity == Severity::Error) || (failOn == "warning" && severity <= Severity::Warning);
}

bool isGate(const CommandOptions& options) {
    return (!options.failOn.empty() && options.failOn != "never") || options.mostDrop ||
           (options.failOn.empty() && !options.baseline.empty());
}

int statusOfGap(const CommandOptions& options, const std::string& name, const std::string& gap) {
    if (gap.empty() || !isGate(options))
        return kExitDone;
    printError(UserError(name, "it was not inspected, so it cannot pass: " + gap).error);
    return kExitBadInput;
}

int runDump(const CommandOptions& options) {
    const Index number = stageNumberOf(options);
    const std::optional<Inspection> inspection = inspectAloud(options);
    if (!inspection)
        return kExitBadInput;
    const Trace& trace = inspection->trace;
    const Index stageIndex = indexOfStageNumbered(number, trace);
    deliver(options, options.format == "json" ? jsonDump(trace, stageIndex) : textDump(trace, stageIndex));
    return trace.complete ? kExitDone : kExitBadInput;
}

int runWhy(const CommandOptions& options) {
    const std::size_t colon = options.line.rfind(':');
    const std::string_view number = std::string_view(options.line).substr(colon + 1);
    explain::Question question{options.line.substr(0, colon == std::string::npos ? 0 : colon), 0, options.variable,
                               stepper::debuggerNamed(options.debugger)};
    if (std::from_chars(number.begin(), number.end(), question.line).ptr != number.end() || question.line == 0)
        throw UserError("--line", concat("'", options.line, "' is not a line; give one such as 13 or brdf.hlsli:22"));
    Request request = options.request;
    request.input = inputsOf(options).front();
    request.checking.values = std::make_shared<const stepper::Inputs>(valuesOf(options));
    const explain::Answer answer = explain::answer(request, question);
    deliver(options, options.format == "json" ? jsonOf(answer) : textOf(answer));
    return kExitDone;
}

} // namespace passlens
