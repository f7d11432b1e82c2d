#include "core/debugger/seeds.h"

#include <algorithm>
#include <set>

namespace passlens::stepper {
namespace {

constexpr std::uint32_t kMostTried = 36;
/// Even with nothing new to reach, other values may show what the first hid.
constexpr Index kFewestChosen = 2;

using Lines = std::set<std::pair<Index, std::uint32_t>>;

struct Trial {
    std::uint32_t seed = 0;
    Ending ending;
    Time time = 0;
    Lines lines;
};

Lines linesOf(const Snapshot& snapshot, const std::vector<bool>& instructions) {
    Lines lines;
    for (Index index = 0; index < count(instructions); ++index)
        if (const Instruction& each = snapshot.instructions[index]; instructions[index] && each.isExecutable() &&
                                                                    each.location.at.line != 0 &&
                                                                    !snapshot.isGenerated(each.location.scope))
            lines.emplace(each.location.at.file, each.location.at.line);
    return lines;
}

Trial tryOut(const Runnable& runnable, Inputs inputs, std::uint32_t seed) {
    inputs.seed = seed;
    Machine machine(*runnable.executable, inputs);
    std::vector<bool> ran(runnable.stage->snapshot.instructions.size());
    for (; machine.isRunning(); machine.step())
        if (machine.next() < count(ran))
            ran[machine.next()] = true;
    return {seed, machine.ending(), machine.time(), linesOf(runnable.stage->snapshot, ran)};
}

} // namespace

SeedChoice chooseSeeds(const Runnable& runnable, const Inputs& inputs, Index most) {
    const Snapshot& snapshot = runnable.stage->snapshot;
    Lines open = linesOf(snapshot, std::vector(snapshot.instructions.size(), true));
    std::vector<Trial> trials;
    // A long shader gets fewer runs.
    for (Time spent = 0; trials.size() < kMostTried && spent < Machine::kMostSteps; spent += trials.back().time) {
        trials.push_back(tryOut(runnable, inputs, inputs.seed + trials.size()));
        if (most == 1 && trials.back().ending.kind == Ending::Kind::Returned)
            break;
    }
    SeedChoice choice;
    for (Time spent = 0; !trials.empty() && count(choice.seeds) < most && spent < Machine::kMostSteps / 4;) {
        const auto worthOf = [&](const Trial& trial) {
            const auto gain = std::ranges::count_if(trial.lines, [&](const auto& line) { return open.contains(line); });
            return std::pair(trial.ending.isComplete(),
                             choice.seeds.empty() && trial.ending.kind == Ending::Kind::Returned ? INT32_MAX : gain);
        };
        const auto best = std::ranges::max_element(trials, {}, worthOf);
        if (count(choice.seeds) >= kFewestChosen && worthOf(*best).second == 0)
            break;
        if (choice.seeds.empty())
            choice.ending = best->ending;
        choice.seeds.push_back(best->seed);
        spent += best->time;
        std::erase_if(open, [&](const auto& line) { return best->lines.contains(line); });
        trials.erase(best);
    }
    for (const auto& [file, line] : open)
        choice.unreached.push_back({{}, snapshot.pathOf(file), line});
    return choice;
}

} // namespace passlens::stepper
