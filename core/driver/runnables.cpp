#include "core/driver/runnables.h"

namespace passlens {

Runnables::Runnables(const Inspection& inspection, const Limits& limits, const std::stop_token& stop)
    : inspection_(inspection), names_(*inspection.analyses.front(), inspection.trace.info.entry),
      worker_({.limits = limits}, stop) {}

Executable Runnables::lower(const SharedSnapshot& snapshot) try {
    if (snapshot->isHighLevel || contains(snapshot->module.listing, "@\"dx.hl.op"))
        return {.whyNot = "DXC's high-level IR, from before its dxilgen pass"};
    const Trace& trace = inspection_.trace;
    Lower operation{snapshot, {}, trace.info.entry};
    for (Index index = trace.lastStageIndex(); index >= 0 && !snapshot->isSpirv() && operation.finished.listing.empty();
         --index)
        if (!trace.stages[index].snapshot->isSpirv())
            operation.finished = trace.stages[index].snapshot->module;
    Executable executable = worker_.run(std::move(operation));
    if (executable.whyNot.empty() && executable.results.size() != snapshot->instructions.size())
        return {.whyNot = "a module that does not read back as it was printed"};
    names_.applyTo(executable);
    return executable;
} catch (const WorkerFailure& failure) {
    return {.whyNot = concat("this module, on which PassLens's worker ", failure.what())};
}

stepper::Runnable Runnables::operator[](Index stageIndex) {
    return of(inspection_.analyses[stageIndex]);
}

stepper::Runnable Runnables::of(const std::shared_ptr<const StageAnalysis>& stage) {
    return {stage, std::make_shared<const Executable>(lower(stage->shared))};
}

stepper::Runnable Runnables::first(Index last) {
    stepper::Runnable runnable = (*this)[0];
    for (Index index = 1; index <= last && !runnable.executable->whyNot.empty(); ++index)
        if (index == last || inspection_.trace.stages[index].changed)
            runnable = (*this)[index];
    return runnable;
}

} // namespace passlens
