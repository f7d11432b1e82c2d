#include "core/checks/running/misreadings.h"

#include "core/debugger/recording.h"

namespace passlens {

using stepper::DisplayedValue;

void forEachMisreading(const stepper::Runnable& runnable, const stepper::Inputs& inputs, stepper::Debugger debugger,
                       const std::function<void(const Misreading&, stepper::WatchedRun&)>& visit) {
    const StageAnalysis& stage = *runnable.stage;
    if (!whyUnread(debugger, stage.snapshot).empty())
        return;
    stepper::WatchedRun run(runnable, inputs, debugger);
    const std::unique_ptr<stepper::DebuggerModel> exact = makeDebuggerModel(stepper::Debugger::Exact, stage);
    std::vector<DisplayedValue> right;
    std::vector<DisplayedValue> shown;
    const auto compare = [&](Index instance, Index next, Index path) {
        exact->read(instance, next, run.machine, right);
        run.debuggerModel->read(instance, next, run.machine, shown);
        for (Index scalar = 0; scalar < count(right); ++scalar) {
            const DisplayedValue& seen = shown[scalar];
            const DisplayedValue& truth = right[scalar];
            // An expression that is kept from RenderDoc leaves it with no value, as if that were optimised out.
            const bool lacksValue = !truth.hasValue() || !stage.snapshot.records[truth.record].expression.empty();
            if (seen.hasValue() && seen.isGarbage && lacksValue)
                visit({instance, scalar, path, seen, truth, std::string(stepper::kRenderDocGarbage)}, run);
            else if (truth.hasValue() && seen.whyUnheld != nullptr)
                visit({instance, scalar, path, seen, truth, seen.whyUnheld}, run);
            else if (truth.hasValue() && (seen.hasValue() ? !nearlyEqual(seen.number, truth.number)
                                                          : seen.kind == DisplayedValue::Kind::NotRun))
                visit({instance,
                       scalar,
                       path,
                       {seen.kind, seen.number, seen.record},
                       truth,
                       run.debuggerModel->whyItDiffers(next, seen.record, truth.record)},
                      run);
        }
    };
    const bool isLive = debugger == stepper::Debugger::RenderDocLive && runnable.recording;
    while (run.machine.isRunning() && (!isLive || run.machine.time() <= runnable.recording->agreesUntil)) {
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
}

} // namespace passlens
