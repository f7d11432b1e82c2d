#include "core/driver/runnables.h"

#include "core/checks/running/stage_runs.h"
#include "core/debugger/seeds.h"
#include "core/debugger/source_names.h"

namespace passlens {
namespace {

/// Whether nothing that runs of `lowered` would check is lost, if those of the high-level stage say what is right.
bool canStandIn(const stepper::Runnable& highLevel, const stepper::Runnable& lowered) {
    constexpr Index kMostSeeds = 6;
    const auto isShared = [&](const std::string& reason) {
        return reason == "unreachable" || std::ranges::count(lowered.executable->reasons, reason) > 0;
    };
    const auto agrees = [&](const stepper::Inputs& inputs) {
        return Reference(highLevel, inputs).disagreementWith(History(lowered, inputs)).empty();
    };
    return std::ranges::all_of(highLevel.executable->reasons, isShared) &&
           std::ranges::all_of(chooseSeeds(highLevel, {}, kMostSeeds).runs, agrees);
}

} // namespace

Runnables::Runnables(const Inspection& inspection, const Limits& limits, const std::stop_token& stop)
    : inspection_(inspection), worker_({.limits = limits}, stop) {}

bool Runnables::isHighLevel(const Snapshot& snapshot) const {
    // Only some of those stages still say so themselves.
    const Trace& trace = inspection_.trace;
    if (snapshot.isHighLevel || !trace.stages.front().snapshot->isHighLevel)
        return snapshot.isHighLevel;
    const Index stageIndex = inspection_.analyses.indexOf(snapshot);
    return stageIndex != kNone &&
           std::ranges::count(std::span(trace.stages).first(stageIndex + 1), "dxilgen", &Stage::pass) == 0 &&
           !snapshot.isSpirv() && !contains(snapshot.module.listing, "@dx.op.") &&
           !contains(snapshot.module.listing, "\n!dx.entryPoints");
}

Executable Runnables::lower(const SharedSnapshot& snapshot) try {
    const Trace& trace = inspection_.trace;
    Lower operation{snapshot, {}, trace.info.entry};
    const Snapshot& frontEnd = *trace.stages.front().snapshot;
    if (isHighLevel(*snapshot))
        operation.described = frontEnd.isHighLevel ? frontEnd.module : snapshot->module;
    else if (contains(snapshot->module.listing, "@\"dx.hl.op"))
        return {.whyNot = "DXC's high-level IR, without the front end's output to say what its resources are"};
    for (Index index = trace.lastStageIndex();
         index >= 0 && !snapshot->isSpirv() && operation.described.listing.empty(); --index)
        if (const SharedSnapshot each = trace.snapshotAt(index); !each->isSpirv())
            operation.described = each->module;
    Executable executable = worker_.run(std::move(operation));
    if (executable.whyNot.empty() && executable.results.size() != snapshot->instructions.size())
        return {.whyNot = "a module that does not read back as it was printed"};
    // A hull shader and a library have several functions that could be the entry point.
    if (executable.whyNot.empty())
        stepper::SourceNames(*inspection_.analyses.front(),
                             trace.info.entry.empty()
                                 ? snapshot->functions[snapshot->instructions[executable.entry].function].entryName
                                 : trace.info.entry)
            .applyTo(executable);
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

stepper::Runnable Runnables::firstFrom(Index start, Index last) {
    stepper::Runnable runnable = (*this)[start];
    for (Index index = start + 1; index <= last && !runnable.executable->whyNot.empty(); ++index)
        if (index == last || inspection_.trace.stages[index].changed)
            runnable = (*this)[index];
    return runnable;
}

stepper::Runnable Runnables::first(Index last) {
    stepper::Runnable runnable = firstFrom(0, last);
    if (!isHighLevel(runnable.stage->snapshot))
        return runnable;
    const std::optional<stepper::Runnable> lowered = firstLowered(last);
    return !lowered || !lowered->executable->whyNot.empty() || canStandIn(runnable, *lowered) ? runnable : *lowered;
}

Index Runnables::indexOfFirstLowered() const {
    Index index = 0;
    while (index < count(inspection_.trace.stages) && isHighLevel(*inspection_.trace.snapshotAt(index)))
        ++index;
    return index;
}

std::optional<stepper::Runnable> Runnables::firstLowered(Index last) {
    const Index index = indexOfFirstLowered();
    return index <= last ? std::optional(firstFrom(index, last)) : std::nullopt;
}

} // namespace passlens
