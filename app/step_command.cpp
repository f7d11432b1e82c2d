#include "app/commands.h"
#include "core/deep/runnables.h"
#include "core/deep/values_file.h"
#include "core/pipeline/files.h"
#include "core/report/step_report.h"
#include "core/stepper/seeds.h"

namespace passlens {

int runStep(const CommandOptions& options) {
    const Index number = stageNumberOf(options);
    stepper::Inputs inputs = valuesOf(options);
    const std::optional<Inspection> inspection = inspectAloud(options);
    if (!inspection)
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
    if (!options.values.empty()) {
        const stepper::Runnable first = deep::firstRunnable(*inspection, step, options.request.limits);
        deep::requireKnownNames(inputs, *first.executable, options.values);
        deep::placeValues(inputs, first);
        deep::requireKeptNames(inputs, *runnable.executable);
        inputs.seed = options.seed.value_or(inputs.seed);
    }
    if (!options.seed && inputs.seed == 0)
        inputs.seed = chooseSeeds(runnable, inputs, 1).seeds.front();
    stepper::Debuggee debuggee(runnable, inputs, debugger);
    deliver(options, options.format == "json" ? jsonSteps(trace, step, debuggee) : textSteps(trace, step, debuggee));
    return trace.complete ? kExitDone : kExitBadInput;
}

} // namespace passlens
