// The code is read for loops whose exits depend on nothing that the loop changes, and it is run. Reading works where
// the interpreter does not, and sees loops that no run enters; running sees a counter that is changed in the wrong way.
#include "core/reduce/termination.h"

#include "core/driver/runnables.h"

namespace passlens::repro {
namespace {

using Role = Instruction::Role;
using Loop = std::set<Index>; // Its blocks.

constexpr std::uint32_t kSeeds = 4;

/// The natural loop of each header.
std::map<Index, Loop> loopsOf(const StageAnalysis& stage) {
    std::map<Index, Loop> loops;
    for (Index block = 0; block < count(stage.snapshot.blocks); ++block) {
        for (const Index header : stage.snapshot.blocks[block].successors) {
            if (stage.flow.rank(block) == kNone || !stage.flow.dominates(header, block))
                continue;
            Loop& loop = loops[header];
            loop.insert(header);
            for (std::vector pending{block}; !pending.empty();) {
                const Index next = pending.back();
                pending.pop_back();
                if (stage.flow.rank(next) != kNone && loop.insert(next).second)
                    pending.insert(pending.end(), stage.flow.predecessors(next).begin(),
                                   stage.flow.predecessors(next).end());
            }
        }
    }
    return loops;
}

bool isStuck(const Snapshot& snapshot, const Loop& loop) {
    std::set<Index> written;
    for (const MemoryWrite& write : snapshot.writes)
        if (loop.contains(snapshot.instructions[write.instruction].block))
            written.insert(write.base);
    std::vector<Index> pending;
    for (const Index block : loop)
        if (!std::ranges::all_of(snapshot.blocks[block].successors, [&](Index next) { return loop.contains(next); }))
            pending.push_back(snapshot.blocks[block].end - 1);
    for (std::set<Index> seen; !pending.empty();) {
        const Index value = pending.back();
        pending.pop_back();
        if (value < 0 || !seen.insert(value).second)
            continue;
        const Instruction& instruction = snapshot.instructions[value];
        const bool isInside = loop.contains(instruction.block);
        if (written.contains(value) || (isInside && (instruction.role == Role::Phi || instruction.role == Role::Call)))
            return false;
        if (isInside)
            pending.insert(pending.end(), snapshot.operandsOf(value).begin(), snapshot.operandsOf(value).end());
    }
    return true;
}

} // namespace

Endlessness endlessnessOf(const Inspection& inspection, const Limits& limits) {
    const Snapshot& snapshot = inspection.analyses.front()->snapshot;
    Endlessness signs;
    Loop inAnyLoop;
    for (const auto& [header, loop] : loopsOf(*inspection.analyses.front())) {
        signs.stuckLoops += isStuck(snapshot, loop) ? 1 : 0;
        inAnyLoop.insert(loop.begin(), loop.end());
    }
    if (inAnyLoop.empty())
        return signs;
    const stepper::Runnable runnable = Runnables(inspection, limits)[0];
    for (stepper::Inputs inputs; runnable.executable->whyNot.empty() && inputs.seed < kSeeds; ++inputs.seed) {
        stepper::Machine machine(*runnable.executable, inputs);
        while (machine.isRunning())
            machine.step();
        const stepper::Ending& ending = machine.ending();
        const bool isUndecided = ending.kind == stepper::Ending::Kind::Undefined && ending.instruction >= 0 &&
                                 ending.instruction < count(snapshot.instructions) &&
                                 inAnyLoop.contains(snapshot.instructions[ending.instruction].block);
        signs.stuckRuns += ending.kind == stepper::Ending::Kind::StepLimit || isUndecided ? 1 : 0;
    }
    return signs;
}

} // namespace passlens::repro
