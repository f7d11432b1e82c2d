#include "core/analysis/stage_analysis.h"

#include <unordered_set>

namespace passlens {
namespace {

CallTree buildCallTree(const StageAnalysis& stage, const StageAnalysis* previous) {
    if (previous == nullptr)
        return {stage.snapshot, stage.keys, stage.frames, nullptr};
    const CallTree::Earlier earlier{previous->calls, previous->frames, stage.matching};
    return {stage.snapshot, stage.keys, stage.frames, &earlier};
}

std::vector<Position> linesOf(const Snapshot& snapshot) {
    std::vector<Position> lines;
    std::unordered_set<Hash> seen;
    for (const Instruction& instruction : snapshot.instructions)
        if (const Position& at = instruction.location.at;
            instruction.isExecutable() && at.file != kNone && seen.insert(hashOf(at.file, at.line)).second)
            lines.push_back({at.file, at.line, 0});
    return lines;
}

bool isKnownAt(const Snapshot& snapshot, const Variable& variable, Index scope, const Position& at) {
    const bool isAboveDeclaration = variable.kind == Variable::Kind::Local && at.file == variable.declared.file &&
                                    at.line != 0 && at.line < variable.declared.line;
    return !isAboveDeclaration && snapshot.isWithin(scope, variable.scope);
}

} // namespace

StageAnalysis::StageAnalysis(std::shared_ptr<const Snapshot> analysed, const StageAnalysis* previous, Identity identity)
    : shared(std::move(analysed)), snapshot(*shared),
      keys(snapshot, previous == nullptr ? nullptr : &previous->keys, identity),
      fingerprint(fingerprintOf(snapshot, keys)),
      matching(previous == nullptr ? Matching{} : match(previous->snapshot, previous->keys, snapshot, keys)),
      source(snapshot, previous == nullptr ? nullptr : &previous->source), flow(snapshot), frames(snapshot),
      calls(buildCallTree(*this, previous)), variables(snapshot, frames, flow), texts(snapshot),
      linesWithCode(linesOf(snapshot)) {
    indexInstances();
    std::unordered_set<Hash> looks;
    for (Index index = 0; previous != nullptr && index < count(snapshot.instructions); ++index)
        looks.insert(look(index));
    looks_.assign(looks.begin(), looks.end());
    std::ranges::sort(looks_);
    lineages_.reserve(snapshot.instructions.size());
    if (previous != nullptr)
        instructionOfLineage_.assign(previous->instructionOfLineage_.size(), kNone);
    for (Index index = 0; index < count(snapshot.instructions); ++index) {
        const bool survives = previous != nullptr && matching.before[index] != kNone;
        lineages_.push_back(survives ? previous->lineage(matching.before[index])
                                     : append(instructionOfLineage_, kNone));
        instructionOfLineage_[lineages_.back()] = index;
    }
}

void StageAnalysis::indexInstances() {
    for (Index instance = 0; instance < count(variables.instances); ++instance) {
        const Index frame = variables.instances[instance].frame;
        if (frame == kNone)
            instanceOfId_.emplace_back(instanceId(instance), instance);
        else
            for (const Index path : calls.pathsOf(frame))
                instanceOfId_.emplace_back(instanceId(instance, path), instance);
    }
    std::ranges::sort(instanceOfId_);
    ambiguous_.resize(variables.instances.size());
    for (std::size_t next = 1; next < instanceOfId_.size(); ++next) {
        const auto& [id, instance] = instanceOfId_[next - 1];
        if (id == instanceOfId_[next].first && instance != instanceOfId_[next].second)
            ambiguous_[instance] = ambiguous_[instanceOfId_[next].second] = true;
    }
}

Hash StageAnalysis::look(Index instruction) const {
    const Instruction& subject = snapshot.instructions[instruction];
    return hashOf(subject.operation, keys.line(subject.location.at), keys.scope(subject.location.scope));
}

Hash StageAnalysis::instanceId(Index instance, Index path) const {
    return mix(calls.paths()[path].id, keys.variable(variables.instances[instance].variable));
}

Hash StageAnalysis::instanceId(Index instance) const {
    const Instance& each = variables.instances[instance];
    if (each.frame == kNone)
        return hashOf(snapshot.functions[each.function].name, keys.variable(each.variable));
    return instanceId(instance, calls.pathsOf(each.frame).front());
}

Index StageAnalysis::findInstance(Hash id) const {
    const auto found = std::ranges::lower_bound(instanceOfId_, std::pair(id, Index{0}));
    return found != instanceOfId_.end() && found->first == id ? found->second : kNone;
}

std::string StageAnalysis::inlinedAt(Index frame) const {
    return frame == kNone || frames.all[frame].site == kNone
               ? ""
               : describePath(snapshot, frames, calls, calls.pathsOf(frame).front());
}

bool StageAnalysis::isKnownIn(const Instance& instance, const CodeRun& run) const {
    return isKnownAt(snapshot, snapshot.variables[instance.variable], run.scope, run.at);
}

bool StageAnalysis::isInScope(const Instance& instance, Index instruction) const {
    if (instance.frame == kNone)
        return snapshot.instructions[instruction].function == instance.function;
    const Location seen = locationIn(instance.frame, instruction);
    return seen.scope != kNone && isKnownAt(snapshot, snapshot.variables[instance.variable], seen.scope, seen.at);
}

Location StageAnalysis::locationIn(Index frame, Index instruction) const {
    Location seen = snapshot.instructions[instruction].location;
    Index each = frames.ofInstruction[instruction];
    for (; each != kNone && each != frame; each = frames.all[each].parent)
        if (const Index site = frames.all[each].site; site != kNone)
            seen = {snapshot.sites[site].call, 0, 0, snapshot.sites[site].scope, snapshot.sites[site].parent, true};
    return each == kNone ? Location{} : seen;
}

} // namespace passlens
