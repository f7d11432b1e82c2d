// The debug info gives a variable one value, and a modelled debugger would show another.
#include "core/checks/running/stage_runs.h"

#include <unordered_set>

namespace passlens {
namespace {

std::vector<Observation> findMismatches(const stepper::Runnable& runnable, const stepper::Inputs& inputs,
                                        stepper::Debugger debugger) {
    const StageAnalysis& stage = *runnable.stage;
    if (!whyUnread(debugger, stage.snapshot).empty())
        return {};
    stepper::WatchedRun run(runnable, inputs, debugger);
    const std::unique_ptr<stepper::DebuggerModel> exact = makeDebuggerModel(stepper::Debugger::Exact, stage);
    std::vector<Observation> found;
    std::unordered_set<Hash> reported;
    std::vector<DisplayedValue> right;
    std::vector<DisplayedValue> shown;
    const auto compare = [&](Index instance, Index next, Index path) {
        exact->read(instance, next, run.machine, right);
        run.debuggerModel->read(instance, next, run.machine, shown);
        for (std::size_t scalar = 0; scalar < right.size(); ++scalar) {
            const DisplayedValue& seen = shown[scalar];
            if (!right[scalar].hasValue() || (seen.hasValue() ? nearlyEqual(seen.number, right[scalar].number)
                                                              : seen.kind != DisplayedValue::Kind::NotRun))
                continue;
            const std::string reason = run.debuggerModel->whyItDiffers(next, seen.record, right[scalar].record);
            if (!reported.insert(hashOf(stage.variables.instances[instance].variable, run.place(), reason)).second)
                continue;
            Observation& observation = found.emplace_back(observeAtStop(
                stage, instance, path, next, {inputs.seed, run.machine.time(), std::string(nameOf(debugger)), {}},
                run.machine.memory().inputsRead()));
            Finding& finding = observation.finding;
            finding.cause = reason;
            finding.message =
                concat("at line ", finding.line, ", ", titleOf(debugger), " would show ",
                       quotedScalar(stage, instance, scalar), " as ", seen.hasValue() ? seen.text() : "an error",
                       "; it is ", right[scalar].text(), " there");
            finding.consequence =
                concat("The module is right, and this debugger misreads it: ", reason, ". Report it to ",
                       titleOf(debugger), "'s maintainers, not the compiler's. This is ", describe(debugger), '.');
            observation.group = hashOf(observation.group, reason);
        }
    };
    while (run.machine.isRunning()) {
        const Index next = run.machine.next();
        // A jump may keep the line of code that has gone, and nobody looks at variables there.
        const Index frame = run.isAtStop() && stage.snapshot.instructions[next].isExecutable()
                                ? stage.frames.ofInstruction[next]
                                : kNone;
        if (const Index path = run.pathOf(frame); path != kNone) {
            for (const Index instance : stage.variables.ofFrame[frame])
                if (stage.isInScope(stage.variables.instances[instance], next))
                    compare(instance, next, path);
        }
        run.advance();
        if (run.machine.isRunning())
            exact->observe(next, run.machine);
    }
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
