#include "core/analysis/matching.h"

#include "core/analysis/sequence_alignment.h"

#include <algorithm>

namespace passlens {
namespace {

/// Inline sites are left out, since only some formats give them a column.
std::vector<Hash> placesIn(const Snapshot& snapshot, const SourceKeys& keys, const Function& function) {
    std::vector<Hash> places;
    for (Index index = function.begin; index < function.end; ++index) {
        const Instruction& instruction = snapshot.instructions[index];
        const Location& at = instruction.location;
        if (instruction.role == Instruction::Role::Record)
            places.push_back(keys.variable(snapshot.records[instruction.detail].variable));
        else if (instruction.isExecutable())
            places.push_back(hashOf(keys.line(at.at), at.at.column, keys.scope(at.scope)));
        else
            places.push_back(hashOf(instruction.role, index == function.begin));
    }
    return places;
}

} // namespace

Matching matchBySource(const Snapshot& before, const SourceKeys& beforeKeys, const Snapshot& after,
                       const SourceKeys& afterKeys) {
    Matching result{std::vector(before.functions.size(), kNone),    std::vector(after.functions.size(), kNone),
                    std::vector(before.instructions.size(), kNone), std::vector(after.instructions.size(), kNone),
                    std::vector(before.instructions.size(), false), std::vector(after.instructions.size(), false)};
    for (Index old = 0; old < count(before.functions); ++old) {
        for (Index now = 0; now < count(after.functions) && result.functionAfter[old] == kNone; ++now) {
            const Function& was = before.functions[old];
            const Function& is = after.functions[now];
            const bool sameDescription =
                was.description != kNone && beforeKeys.scope(was.description) == afterKeys.scope(is.description);
            if (result.functionBefore[now] != kNone || (was.name != is.name && !sameDescription))
                continue;
            result.functionAfter[old] = now;
            result.functionBefore[now] = old;
            const KeyTier places{placesIn(before, beforeKeys, was), placesIn(after, afterKeys, is)};
            for (const auto& [one, other] : alignSequences({&places, 1})) {
                result.after[was.begin + one] = is.begin + other;
                result.before[is.begin + other] = was.begin + one;
            }
        }
    }
    return result;
}

} // namespace passlens
