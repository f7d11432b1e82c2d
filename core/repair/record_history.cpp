#include "core/repair/record_history.h"

#include "core/checks/observe.h"

#include <algorithm>

namespace passlens::convert {
namespace {

using Role = Instruction::Role;

Home homeAt(const StageAnalysis& stage, Index instruction) {
    const Location& location = stage.snapshot.instructions[instruction].location;
    const auto pathOf = [&stage](Index frame) { return stage.calls.paths()[stage.calls.pathsOf(frame).front()].id; };
    Index frame = stage.frames.ofInstruction[instruction];
    Home home{stage.keys.scope(location.scope), stage.keys.file(location.at.file), location, {}, pathOf(frame)};
    for (; frame != kNone && stage.frames.all[frame].site != kNone; frame = stage.frames.all[frame].parent) {
        const InlineSite& site = stage.snapshot.sites[stage.frames.all[frame].site];
        home.calls.insert(home.calls.begin(), {pathOf(frame), stage.keys.scope(site.scope), site.call});
    }
    return home;
}

/// The declarations at the stage before that a new record may have replaced.
class Declarations {
public:
    Declarations(const StageAnalysis& before, const StageAnalysis& now) : before_(before), now_(now) {
        for (const Record& record : before.snapshot.records)
            if (record.variable != kNone && record.binding == Record::Binding::Memory &&
                !hasWrongScope(before.snapshot, record))
                ofVariable_[before.keys.variable(record.variable)].push_back(&record);
        for (const MemoryWrite& write : before.snapshot.writes)
            writeOf_.emplace(write.instruction, &write);
    }

    /// A pass puts a value's record right after the store that gave it, one for each declaration of that memory.
    [[nodiscard]] const Record* replacedBy(const Record& record) const {
        const auto known = ofVariable_.find(now_.keys.variable(record.variable));
        if (known == ofVariable_.end())
            return nullptr;
        std::vector<const Record*> candidates = known->second;
        const Index function = now_.matching.functionBefore[now_.snapshot.instructions[record.instruction].function];
        std::erase_if(candidates, [&](const Record* each) {
            return before_.snapshot.instructions[each->instruction].function != function;
        });
        if (candidates.size() > 1) {
            const Index memory = memoryWrittenBefore(record);
            std::erase_if(candidates, [memory](const Record* each) { return each->value != memory; });
        }
        const auto [place, equals] = placeAmongEquals(now_.snapshot, record);
        if (candidates.size() == 1)
            return candidates.front();
        return count(candidates) == equals ? candidates[place] : nullptr;
    }

private:
    [[nodiscard]] Index memoryWrittenBefore(const Record& record) const {
        Index previous = record.instruction;
        while (now_.snapshot.instructions[previous].role == Role::Record)
            --previous;
        Index old = now_.matching.before[previous];
        const auto givesValue = [&](Index instruction) {
            const auto write = writeOf_.find(instruction);
            return write != writeOf_.end() &&
                   (record.value < 0 ? write->second->value < 0
                                     : write->second->value == now_.matching.before[record.value]);
        };
        if (writeOf_.contains(old))
            return writeOf_.at(old)->base;
        // The pass has removed the store too. It stood among what vanished after the previous instruction.
        Index memory = kUndefinedValue;
        for (; old != kNone && old + 1 < count(now_.matching.after) && now_.matching.after[old + 1] == kNone; ++old) {
            if (givesValue(old + 1) && std::exchange(memory, writeOf_.at(old + 1)->base) != kUndefinedValue)
                return kUndefinedValue;
        }
        return memory;
    }

    const StageAnalysis& before_;
    const StageAnalysis& now_;
    std::unordered_map<Hash, std::vector<const Record*>> ofVariable_;
    std::unordered_map<Index, const MemoryWrite*> writeOf_;
};

} // namespace

bool hasWrongScope(const Snapshot& snapshot, const Record& record) {
    if (record.variable == kNone || !snapshot.variables[record.variable].isLocal())
        return false;
    const Index owner = snapshot.functionScopeOf(snapshot.variables[record.variable].scope);
    return owner != kNone &&
           owner != snapshot.functionScopeOf(snapshot.instructions[record.instruction].location.scope);
}

std::pair<Index, Index> placeAmongEquals(const Snapshot& snapshot, const Record& record) {
    Index first = record.instruction;
    while (snapshot.instructions[first - 1].role == Role::Record)
        --first;
    Index place = 0;
    Index equals = 0;
    for (Index at = first; at < count(snapshot.instructions) && snapshot.instructions[at].role == Role::Record; ++at) {
        const Record& other = snapshot.records[snapshot.instructions[at].detail];
        if (other.variable != record.variable || other.piece != record.piece || other.valueText != record.valueText ||
            !hasWrongScope(snapshot, other))
            continue;
        place += static_cast<Index>(at < record.instruction);
        ++equals;
    }
    return {place, equals};
}

void RecordHistory::add(const std::shared_ptr<const StageAnalysis>& stage, bool followsByPass) {
    ++stages_;
    const std::shared_ptr<const StageAnalysis> before = std::exchange(last_, stage);
    if (!before)
        firstInstructions_ = count(stage->snapshot.instructions);
    if (!before || before == stage)
        return;
    const StageAnalysis& now = *last_;
    for (const Observation& observation :
         followsByPass ? checkLocationChanged({{}, now, before.get()}) : Observations{})
        if (const Index old = now.matching.before[observation.finding.instruction];
            before->frames.ofInstruction[old] != kNone)
            homeOfLineage_.emplace(now.lineage(observation.finding.instruction), homeAt(*before, old));
    const Declarations declarations(*before, now);
    for (const Record& record : now.snapshot.records) {
        if (record.variable == kNone || !now.snapshot.variables[record.variable].isLocal() ||
            homeOfLineage_.contains(now.lineage(record.instruction)))
            continue;
        const Index old = now.matching.before[record.instruction];
        const Record* source = old == kNone ? declarations.replacedBy(record)
                                            : &before->snapshot.records[before->snapshot.instructions[old].detail];
        if (source != nullptr && (old == kNone || hasWrongScope(now.snapshot, record)) &&
            !hasWrongScope(before->snapshot, *source) && before->frames.ofInstruction[source->instruction] != kNone &&
            before->keys.variable(source->variable) == now.keys.variable(record.variable))
            homeOfLineage_.emplace(now.lineage(record.instruction), homeAt(*before, source->instruction));
    }
}

const Home* RecordHistory::homeOf(Index instruction) const {
    const auto found = homeOfLineage_.find(last_->lineage(instruction));
    return found == homeOfLineage_.end() ? nullptr : &found->second;
}

} // namespace passlens::convert
