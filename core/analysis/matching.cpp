// The problem. A pass renumbers ids, and deletes, moves and rewrites instructions. The checks need to know which
// instruction survived as which, and a false match would make a false finding.
//
// The approach. Functions are paired first, by keys from the most telling (the entry point's name) to the least, and
// only where a key is unique on both sides. Within a pair of functions:
//  1. The instructions are aligned in order, as a diff would, with keys that include the source location before those
//     that do not.
//  2. What moved past other code is paired where as many of its kind are left on each side.
//  3. Local storage has nothing of its own to tell it by, so it follows its matched users.
//  4. A match whose location differs is dropped unless its form and operands are plainly the same.
//  5. A value survives if it has a match, or if a surviving user takes another value in its place.
//
// Terms. An instruction's operation is what it does and the type that it gives. Its form adds its literals and the
// module-level values that it uses, and its computation adds its operands. A tier is one such kind of key.
#include "core/analysis/matching.h"

#include "core/analysis/sequence_alignment.h"

#include <algorithm>
#include <array>
#include <map>
#include <unordered_map>

namespace passlens {
namespace {

using Role = Instruction::Role;

constexpr std::size_t kLocatedTiers = 3;
constexpr std::size_t kTiers = 5;

struct Side {
    const Snapshot& snapshot;
    const SourceKeys& keys;

    /// From the most telling to the least. 0 where the function has nothing to offer.
    [[nodiscard]] std::array<Hash, 5> functionKeys(Index index) const {
        const Function& function = snapshot.functions[index];
        Hash body = function.signature;
        for (Index each = function.begin; each < function.end; ++each)
            if (snapshot.instructions[each].role == Role::Code)
                body = mix(body, snapshot.instructions[each].operation);
        return {function.entryName.empty() ? 0 : hashOf(function.entryName),
                function.name.empty() ? 0 : hashOf(function.name, function.signature), keys.scope(function.description),
                body, function.name.empty() ? function.signature : hashOf(function.name)};
    }

    /// Labels all look alike, so each borrows the first location in its block.
    [[nodiscard]] Hash context(Index index) const {
        const Instruction& instruction = snapshot.instructions[index];
        if (instruction.role == Role::Label)
            for (Index each = index + 1; each < snapshot.blocks[instruction.block].end; ++each)
                if (snapshot.instructions[each].location.lineStated && !snapshot.instructions[each].isDebugOnly())
                    return keys.location(each);
        return keys.location(index);
    }

    [[nodiscard]] std::array<Hash, kTiers> instructionKeys(Index index) const {
        const Instruction& instruction = snapshot.instructions[index];
        const Hash where = context(index);
        return {mix(keys.computation(index), where), mix(instruction.form, where),
                mix(instruction.operation, keys.location(index)), keys.computation(index), instruction.form};
    }
};

class Matcher {
public:
    Matcher(const Side& before, const Side& after) : before_(before), after_(after) {
        result_.functionAfter.assign(before.snapshot.functions.size(), kNone);
        result_.functionBefore.assign(after.snapshot.functions.size(), kNone);
        result_.after.assign(before.snapshot.instructions.size(), kNone);
        result_.before.assign(after.snapshot.instructions.size(), kNone);
        result_.valueSurvives.assign(before.snapshot.instructions.size(), false);
        result_.sameCode.assign(after.snapshot.instructions.size(), false);
    }

    Matching run() {
        matchFunctions();
        for (Index index = 0; index < count(result_.functionAfter); ++index) {
            if (result_.functionAfter[index] == kNone)
                continue;
            const Function& old = before_.snapshot.functions[index];
            const Function& now = after_.snapshot.functions[result_.functionAfter[index]];
            matchInOrder(old, now);
            matchLeftovers(old, now, false);
            matchStorageByUsers(old);
            dropDoubtfulMatches(now);
            findSurvivingValues(old);
            matchLeftovers(old, now, true);
        }
        std::ranges::sort(result_.replacements, {}, &Replacement::value);
        return std::move(result_);
    }

private:
    void pair(Index old, Index now) {
        result_.after[old] = now;
        result_.before[now] = old;
    }

    void matchFunctions() {
        std::vector<std::array<Hash, 5>> oldKeys;
        std::vector<std::array<Hash, 5>> newKeys;
        for (Index index = 0; index < count(result_.functionAfter); ++index)
            oldKeys.push_back(before_.functionKeys(index));
        for (Index index = 0; index < count(result_.functionBefore); ++index)
            newKeys.push_back(after_.functionKeys(index));
        for (std::size_t tier = 0; tier < 5; ++tier) {
            std::map<Hash, std::array<std::vector<Index>, 2>> candidates;
            for (Index index = 0; index < count(oldKeys); ++index)
                if (result_.functionAfter[index] == kNone)
                    candidates[oldKeys[index].at(tier)][0].push_back(index);
            for (Index index = 0; index < count(newKeys); ++index)
                if (result_.functionBefore[index] == kNone)
                    candidates[newKeys[index].at(tier)][1].push_back(index);
            for (const auto& [key, sides] : candidates) {
                if (key == 0 || sides[0].size() != 1 || sides[1].size() != 1)
                    continue;
                result_.functionAfter[sides[0][0]] = sides[1][0];
                result_.functionBefore[sides[1][0]] = sides[0][0];
            }
        }
    }

    /// Storage has neither location nor operands to tell it by, so it is left to its users.
    void matchInOrder(const Function& old, const Function& now) {
        std::array<KeyTier, kTiers> tiers;
        const auto collect = [&tiers](const Side& side, const Function& function, std::vector<Hash> KeyTier::* keys) {
            std::vector<Index> items;
            for (Index index = function.begin; index < function.end; ++index) {
                if (side.snapshot.instructions[index].role == Role::Storage)
                    continue;
                items.push_back(index);
                const std::array<Hash, kTiers> all = side.instructionKeys(index);
                for (std::size_t tier = 0; tier < kTiers; ++tier)
                    (tiers.at(tier).*keys).push_back(all.at(tier));
            }
            return items;
        };
        const std::vector<Index> oldItems = collect(before_, old, &KeyTier::first);
        const std::vector<Index> newItems = collect(after_, now, &KeyTier::second);
        for (const auto& [one, other] :
             alignSequences(std::span(tiers).first(kLocatedTiers), std::span(tiers).subspan(kLocatedTiers)))
            pair(oldItems[one], newItems[other]);
    }

    /// Pairs what moved past other code, or else unused storage, where as many of a kind are left on each side.
    void matchLeftovers(const Function& old, const Function& now, bool storage) {
        std::unordered_map<Hash, std::array<std::vector<Index>, 2>> left;
        const auto collect = [&](const Side& side, const Function& function, const std::vector<Index>& matches,
                                 std::size_t which) {
            for (Index index = function.begin; index < function.end; ++index) {
                const Instruction& instruction = side.snapshot.instructions[index];
                if (matches[index] == kNone &&
                    (storage ? instruction.role == Role::Storage : instruction.location.lineStated))
                    left[mix(instruction.form, side.keys.location(index))].at(which).push_back(index);
            }
        };
        collect(before_, old, result_.after, 0);
        collect(after_, now, result_.before, 1);
        for (const auto& [key, sides] : left) {
            for (std::size_t position = 0; sides[0].size() == sides[1].size() && position < sides[0].size();
                 ++position) {
                pair(sides[0][position], sides[1][position]);
                result_.sameCode[sides[1][position]] = storage;
            }
        }
    }

    /// Calls `visit` with each operand of `old` and the one in the same place of `now`.
    template <typename Visitor>
    void forOperandPairs(Index old, Index now, Visitor visit) const {
        const std::span<const Index> oldOperands = before_.snapshot.operandsOf(old);
        const std::span<const Index> newOperands = after_.snapshot.operandsOf(now);
        for (std::size_t position = 0; oldOperands.size() == newOperands.size() && position < oldOperands.size();
             ++position)
            visit(oldOperands[position], newOperands[position]);
    }

    void matchStorageByUsers(const Function& old) {
        for (Index user = old.begin; user < old.end; ++user) {
            if (result_.after[user] == kNone)
                continue;
            forOperandPairs(user, result_.after[user], [this](Index one, Index other) {
                if (one < 0 || other < 0 || result_.after[one] != kNone || result_.before[other] != kNone)
                    return;
                const Instruction& storage = before_.snapshot.instructions[one];
                if (storage.role == Role::Storage && storage.form == after_.snapshot.instructions[other].form)
                    pair(one, other);
            });
        }
    }

    /// A match whose location differs stands only if the code is plainly the same.
    void dropDoubtfulMatches(const Function& function) {
        for (Index now = function.begin; now < function.end; ++now) {
            const Index old = result_.before[now];
            if (old == kNone)
                continue;
            const Instruction& was = before_.snapshot.instructions[old];
            const Instruction& is = after_.snapshot.instructions[now];
            bool same = was.form == is.form;
            forOperandPairs(old, now, [&](Index one, Index other) {
                same = same && (one < 0 ? one == other : other >= 0 && result_.after[one] == other);
            });
            result_.sameCode[now] = same;
            if (!same && is.isExecutable() && before_.keys.location(old) != after_.keys.location(now))
                result_.after[old] = result_.before[now] = kNone;
        }
    }

    /// When a surviving user's operand changes, the new operand took the old one's place; if those two do the same
    /// thing, that holds for their operands in turn.
    void findSurvivingValues(const Function& old) {
        std::vector<IndexPair> pending;
        for (Index index = old.begin; index < old.end; ++index) {
            result_.valueSurvives[index] = result_.after[index] != kNone;
            if (result_.after[index] != kNone && !before_.snapshot.instructions[index].isDebugOnly())
                pending.emplace_back(index, result_.after[index]);
        }
        while (!pending.empty()) {
            const auto [user, replacement] = pending.back();
            pending.pop_back();
            forOperandPairs(user, replacement, [&](Index one, Index other) {
                if (one < 0 || other == kUndefinedValue || result_.after[one] != kNone)
                    return;
                const Instruction& was = before_.snapshot.instructions[one];
                const bool sameForm = other >= 0 && was.form == after_.snapshot.instructions[other].form;
                const bool sameMeaning =
                    before_.snapshot.instructions[user].form == after_.snapshot.instructions[replacement].form ||
                    other == kModuleValue;
                if (!sameMeaning || was.role == Role::Storage)
                    return;
                result_.replacements.push_back({one, other, replacement});
                if (sameForm && !result_.valueSurvives[one])
                    pending.emplace_back(one, other);
                result_.valueSurvives[one] = true;
            });
        }
    }

    Side before_;
    Side after_;
    Matching result_;
};

} // namespace

Matching match(const Snapshot& before, const SourceKeys& beforeKeys, const Snapshot& after,
               const SourceKeys& afterKeys) {
    return Matcher({before, beforeKeys}, {after, afterKeys}).run();
}

} // namespace passlens
