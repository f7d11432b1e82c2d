#include "app/commands.h"
#include "core/capture/capture.h"
#include "core/debugger/recording.h"
#include "core/debugger/values/values_file.h"
#include "core/driver/run_inputs.h"
#include "core/driver/start_debugging.h"
#include "core/report/step_report.h"
#include "core/support/files.h"

namespace passlens {

int runStep(const CommandOptions& options) {
    const Index number = stageNumberOf(options);
    stepper::Inputs inputs = valuesOf(options);
    std::optional<Inspection> inspection = inspectAloud(options);
    if (!inspection)
        return kExitBadInput;
    const Trace& trace = inspection->trace;
    const Index stageIndex = indexOfStageNumbered(number, trace);
    const Limits& limits = options.request.limits;
    const stepper::Debugger debugger = stepper::debuggerNamed(options.debugger);
    const auto requireRunnable = [&](const stepper::Runnable& runnable) {
        if (!runnable.executable->whyNot.empty())
            throw UserError(trace.info.input,
                            concat("stage ", trace.stages[stageIndex].number,
                                   " cannot be run: the interpreter does not support ", runnable.executable->whyNot));
    };
    if (!reads(debugger, *trace.snapshotAt(stageIndex)))
        throw UserError(trace.info.input,
                        whyUnread(debugger, *trace.snapshotAt(stageIndex)) + "; choose another --target");
    Request request = options.request;
    request.input = trace.info.input;
    const bool isGiven = !inputs.path.empty();
    if (isGiven || capture::isCapture(trace.info.input)) {
        const stepper::Runnable first = Runnables(*inspection, limits).first(stageIndex);
        requireRunnable(first);
        stepper::requireKnownNames(inputs, *first.executable, inputs.path);
        request.checking.values = std::make_shared<const stepper::Inputs>(inputs);
        inputs = inputsFor(request, first, inspection->trace.info.remarks);
        inputs.seed = options.seed.value_or(inputs.seed);
    }
    const std::unique_ptr<stepper::DebugSession> session =
        startDebugging(*inspection, {.stageIndices = {kNone, stageIndex},
                                     .inputs = inputs,
                                     .debugger = debugger,
                                     .choosesSeed = !options.seed && inputs.seed == 0,
                                     .limits = limits,
                                     .origin = request});
    stepper::Debuggee& debuggee = *session->side(After);
    requireRunnable(debuggee.runnable);
    if (const auto& recording = debuggee.runnable.recording) {
        if (!recording->whyNot.empty())
            throw UserError(trace.info.input, "the installed RenderDoc could not debug it: " + recording->whyNot);
        if (!recording->departure.empty())
            inspection->trace.info.remarks.push_back(recording->departure);
    }
    if (options.invocation >= debuggee.launch().size())
        throw UserError("--invocation", concat("this ", debuggee.launch().isWorkgroup() ? "workgroup" : "wave", " has ",
                                               counted(debuggee.launch().size(), "invocation"), ", counted from 0"));
    if (isGiven)
        stepper::requireKeptNames(inputs, *debuggee.runnable.executable);
    deliver(options,
            options.format == "json" ? jsonSteps(trace, stageIndex, debuggee) : textSteps(trace, stageIndex, debuggee));
    return trace.complete ? kExitDone : kExitBadInput;
}

} // namespace passlens
