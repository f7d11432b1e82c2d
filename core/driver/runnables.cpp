#include "core/driver/runnables.h"

#include "core/formats/spirv/executable/lowering.h"
#include "core/worker/worker_client.h"

namespace passlens::deep {

Runnables::Runnables(const Inspection& inspection, const std::vector<Index>& stageIndices, const Limits& limits,
                     const std::stop_token& stop)
    : inspection_(inspection), names_(*inspection.analyses.front(), inspection.trace.info.entry) {
    Job job{.request = {.entry = inspection.trace.info.entry, .limits = limits}};
    std::vector<Index> sent;
    for (const Index stageIndex : stageIndices) {
        const Snapshot& snapshot = *inspection.trace.stages[stageIndex].snapshot;
        if (snapshot.isSpirv())
            continue;
        if (snapshot.isHighLevel || contains(snapshot.listing, "@\"dx.hl.op")) {
            fromWorker_[stageIndex] = std::make_shared<const Executable>(
                Executable{.whyNot = "DXC's high-level IR, from before its dxilgen pass"});
            continue;
        }
        sent.push_back(stageIndex);
        job.modulesToLower.push_back(snapshot.listing);
    }
    if (sent.empty())
        return;
    Index finished = inspection.trace.lastStageIndex();
    while (inspection.trace.stages[finished].snapshot->isSpirv())
        --finished;
    job.finishedModule = inspection.trace.stages[finished].snapshot->listing;
    auto next = sent.begin();
    const auto receive = [&](Message message) {
        auto* executable = std::get_if<Executable>(&message);
        if (executable == nullptr || next == sent.end())
            return;
        if (executable->whyNot.empty() &&
            executable->results.size() != inspection.trace.stages[*next].snapshot->instructions.size())
            *executable = {.whyNot = "a module that does not read back as it was printed"};
        names_.applyTo(*executable);
        fromWorker_[*next++] = std::make_shared<const Executable>(std::move(*executable));
    };
    trouble_ = runWorker(std::move(job), stop, receive, [] {})
                   .value_or(WorkerFailure{.description = "was cancelled"})
                   .description;
}

stepper::Runnable Runnables::operator[](Index stageIndex) const {
    const std::shared_ptr<const StageAnalysis>& stage = inspection_.analyses[stageIndex];
    if (fromWorker_.contains(stageIndex))
        return {stage, fromWorker_.at(stageIndex)};
    Executable executable = stage->snapshot.isSpirv()
                                ? stepper::lowerSpirv(stage->snapshot, inspection_.trace.info.entry)
                                : Executable{.whyNot = "this module, on which PassLens's worker " + trouble_};
    names_.applyTo(executable);
    return {stage, std::make_shared<const Executable>(std::move(executable))};
}

} // namespace passlens::deep
