// The debug info gives a variable one value, and a modelled debugger would show another.
#include "core/checks/running/misreadings.h"
#include "core/checks/running/stage_runs.h"
#include "core/debugger/recording.h"
#include "core/support/two_threads.h"

#include <unordered_set>

namespace passlens {
namespace {

Reproduction reproductionOf(const stepper::Inputs& inputs, stepper::Time time, stepper::Debugger debugger,
                            const stepper::Recording* live) {
    Reproduction reproduction = reproductionOf(inputs, time, debugger);
    if (live != nullptr)
        std::tie(reproduction.seenIn, reproduction.invocation, reproduction.capture) =
            std::tuple(live->title(), live->invocation, live->capture);
    return reproduction;
}

Observation observeCrash(const stepper::Inputs& inputs, const stepper::Recording& live) {
    return {{.severity = Severity::Error,
             .cause = "crash",
             .message = concat("the debugger of RenderDoc crashes on this module (seen in ", live.title(), ')'),
             .consequence = "The capture replays, and RenderDoc ends as soon as the shader is debugged. Whatever a "
                            "module holds, that is a fault to report to RenderDoc's maintainers.",
             .detail = live.whyNot,
             .reproduction = reproductionOf(inputs, 0, stepper::Debugger::RenderDocLive, &live)},
            hashOf("crash")};
}

std::vector<Observation> findMismatches(const stepper::Runnable& runnable, const stepper::Inputs& inputs,
                                        stepper::Debugger debugger) {
    const StageAnalysis& stage = *runnable.stage;
    std::vector<Observation> found;
    std::unordered_set<Hash> reported;
    const stepper::Recording* const live = runnable.recording.get();
    const std::string witness = live == nullptr ? concat("This is predicted by ", describe(debugger), '.')
                                                : concat("This was seen in ", live->title(), '.');
    forEachMisreading(runnable, inputs, debugger, [&](const Misreading& misreading, stepper::WatchedRun& run) {
        const auto& [instance, scalar, path, seen, right, reason] = misreading;
        // These are so of many variables, and mislead nobody who knows, so one note says each.
        const bool isGeneral = seen.isGarbage || seen.whyUnheld != nullptr;
        const Hash subject = isGeneral ? 0 : hashOf(stage.variables.instances[instance].variable, run.place());
        if (!reported.insert(hashOf(subject, reason)).second)
            return;
        Observation& observation = found.emplace_back(
            observeAtStop(stage, instance, path, run.machine.next(),
                          reproductionOf(inputs, run.machine.time(), debugger, live), run.machine.inputsRead()));
        observation.supersedes = live != nullptr;
        Finding& finding = observation.finding;
        finding.cause = reason;
        finding.message =
            concat("at line ", finding.line, ", ", titleOf(debugger), live == nullptr ? " would show " : " shows ",
                   quotedScalar(stage, instance, scalar), " as ", seen.hasValue() ? seen.text() : "an error",
                   seen.isGarbage ? " (0xCC bytes)" : "", "; it is ", right.text(), " there",
                   live == nullptr ? "" : concat(" (seen in ", live->title(), ')'));
        finding.consequence = concat("The module is right, and this debugger misreads it: ", reason, ". Report it to ",
                                     titleOf(debugger), "'s maintainers, not the compiler's. ", witness);
        observation.group = hashOf(observation.group, reason);
        if (isGeneral) {
            finding.severity = Severity::Note;
            finding.revision = 4;
            finding.consequence = concat(reason, ". The same goes for every such variable. ", witness);
            observation.identity = observation.group = hashOf(reason);
        }
    });
    return found;
}

} // namespace

Observations checkDebuggerMismatch(const CheckInput& input) {
    Observations found;
    stepper::Runnable live = input.runs->runnable;
    for (const auto& [inputs, recording] : input.runs->recordings) {
        live.recording = recording;
        if (recording->hasCrashed)
            found.push_back(observeCrash(inputs, *recording));
        else
            std::ranges::move(findMismatches(live, inputs, stepper::Debugger::RenderDocLive),
                              std::back_inserter(found));
    }
    const auto predict = [&](std::size_t run) {
        Observations predicted;
        for (const stepper::Debugger debugger : {stepper::Debugger::RenderDoc, stepper::Debugger::Pix})
            if (reads(debugger, input.now.snapshot))
                std::ranges::move(
                    findMismatches(input.runs->runnable, input.runs->runs[run].reference.inputs, debugger),
                    std::back_inserter(predicted));
        return predicted;
    };
    for (Observations& predicted : onTwoThreads(live.recording ? 0 : input.runs->runs.size(), predict))
        std::ranges::move(predicted, std::back_inserter(found));
    // Where the module is wrong, the debugger is not to blame.
    std::erase_if(found, [&](const Observation& one) {
        return std::ranges::any_of(*input.earlier, [&](const Observation& other) {
            return one.finding.line != 0 && one.finding.variableId == other.finding.variableId &&
                   one.finding.line == other.finding.line;
        });
    });
    return found;
}

} // namespace passlens
