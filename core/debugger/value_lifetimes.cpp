#include "core/debugger/value_lifetimes.h"

#include <algorithm>

namespace passlens::stepper {

using Role = Instruction::Role;

ValueLifetimes::ValueLifetimes(const Snapshot& snapshot)
    : snapshot_(snapshot), ends_(snapshot.instructions.size()), computedAt_(ends_.size()),
      furthest_(snapshot.functions.size()) {
    for (Index index = 0; index < count(ends_); ++index) {
        const Instruction& instruction = snapshot.instructions[index];
        extend(index, instruction.role == Role::Parameter || instruction.role == Role::Storage ? count(ends_) : index);
        for (const Index operand : snapshot.operandsOf(index))
            if (!instruction.isDebugOnly())
                extend(operand, index);
    }
}

void ValueLifetimes::extend(Index value, Index instruction) {
    if (value >= 0)
        ends_[value] = std::max(ends_[value], instruction);
}

void ValueLifetimes::observe(Index instruction) {
    const Instruction& ran = snapshot_.instructions[instruction];
    computedAt_[instruction] = ++time_;
    const bool isStep = ran.isExecutable() || ran.role == Role::Jump || ran.role == Role::Phi ||
                        (ran.role == Role::Record && !snapshot_.records[ran.detail].isWholeLifetime);
    if (!isStep)
        return;
    std::vector<Run>& runs = furthest_[ran.function];
    while (!runs.empty() && runs.back().instruction <= instruction)
        runs.pop_back();
    runs.push_back({time_, instruction});
}

bool ValueLifetimes::isForgotten(Index value) const {
    if (value < 0 || computedAt_[value] == 0)
        return false;
    const std::vector<Run>& runs = furthest_[snapshot_.instructions[value].function];
    const auto since = std::ranges::upper_bound(runs, computedAt_[value], {}, &Run::time);
    return since != runs.end() && since->instruction > ends_[value];
}

} // namespace passlens::stepper
