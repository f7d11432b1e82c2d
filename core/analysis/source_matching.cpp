#include "core/analysis/matching.h"

#include "core/analysis/sequence_alignment.h"

#include <algorithm>

namespace passlens {
namespace {

/// The exact keys of inline sites are left out, since only some formats give those a column.
std::vector<Hash> placesIn(const Snapshot& snapshot, const SourceKeys& keys, const Function& function,
                           bool withColumns) {
    std::vector<Hash> places;
    for (Index index = function.begin; index < function.end; ++index) {
        const Instruction& instruction = snapshot.instructions[index];
        const Location& at = instruction.location;
        const Hash site = keys.goByName() ? keys.site(at.site) : 0;
        if (instruction.role == Instruction::Role::Record)
            places.push_back(mix(site, keys.variable(snapshot.records[instruction.detail].variable)));
        else if (instruction.isExecutable())
            places.push_back(hashOf(keys.line(at.at), withColumns ? at.at.column : 0, keys.scope(at.scope), site));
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
            const bool areEntries = afterKeys.goByName() && !was.entryName.empty() && was.entryName == is.entryName;
            if (result.functionBefore[now] != kNone || (was.name != is.name && !sameDescription && !areEntries))
                continue;
            result.functionAfter[old] = now;
            result.functionBefore[now] = old;
            std::vector<KeyTier> tiers;
            for (const bool withColumns : {true, false})
                tiers.push_back(
                    {placesIn(before, beforeKeys, was, withColumns), placesIn(after, afterKeys, is, withColumns)});
            for (const auto& [one, other] : alignSequences(tiers)) {
                result.after[was.begin + one] = is.begin + other;
                result.before[is.begin + other] = was.begin + one;
            }
        }
    }
    return result;
}

} // namespace passlens
