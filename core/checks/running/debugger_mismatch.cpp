// The debug info gives a variable one value, and a modelled debugger would show another.
#include "core/checks/running/misreadings.h"
#include "core/checks/running/stage_runs.h"

#include <unordered_set>

namespace passlens {
namespace {

std::vector<Observation> findMismatches(const stepper::Runnable& runnable, const stepper::Inputs& inputs,
                                        stepper::Debugger debugger) {
    const StageAnalysis& stage = *runnable.stage;
    std::vector<Observation> found;
    std::unordered_set<Hash> reported;
    forEachMisreading(runnable, inputs, debugger, [&](const Misreading& misreading, stepper::WatchedRun& run) {
        const auto& [instance, scalar, path, seen, right, reason] = misreading;
        // That is so of every variable that is optimised out, so one note says it.
        const Hash subject = seen.isGarbage ? 0 : hashOf(stage.variables.instances[instance].variable, run.place());
        if (!reported.insert(hashOf(subject, reason)).second)
            return;
        Observation& observation = found.emplace_back(
            observeAtStop(stage, instance, path, run.machine.next(),
                          reproductionOf(inputs, run.machine.time(), debugger), run.machine.inputsRead()));
        Finding& finding = observation.finding;
        finding.cause = reason;
        finding.message =
            concat("at line ", finding.line, ", ", titleOf(debugger), " would show ",
                   quotedScalar(stage, instance, scalar), " as ", seen.hasValue() ? seen.text() : "an error",
                   seen.isGarbage ? " (0xCC bytes)" : "", "; it is ", right.text(), " there");
        finding.consequence =
            concat("The module is right, and this debugger misreads it: ", reason, ". Report it to ", titleOf(debugger),
                   "'s maintainers, not the compiler's. This is ", describe(debugger), '.');
        observation.group = hashOf(observation.group, reason);
        if (seen.isGarbage) {
            finding.severity = Severity::Note;
            finding.revision = 4;
            finding.consequence =
                concat(reason, ". The same goes for every such variable. This is ", describe(debugger), '.');
            observation.identity = observation.group = hashOf(reason);
        }
    });
    return found;
}

} // namespace

Observations checkDebuggerMismatch(const CheckInput& input) {
    Observations found;
    for (const StageRuns::Run& run : input.runs->runs)
        for (const stepper::Debugger debugger : {stepper::Debugger::RenderDoc, stepper::Debugger::Pix})
            if (reads(debugger, input.now.snapshot))
                std::ranges::move(findMismatches(input.runs->runnable, run.reference.inputs, debugger),
                                  std::back_inserter(found));
    // Where the module is wrong, the debugger is not to blame.
    std::erase_if(found, [&](const Observation& one) {
        return std::ranges::any_of(*input.earlier, [&](const Observation& other) {
            return one.finding.variableId == other.finding.variableId && one.finding.line == other.finding.line;
        });
    });
    return found;
}

} // namespace passlens
