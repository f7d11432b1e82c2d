#include "core/explain/standing.h"

#include <algorithm>

namespace passlens::explain {
namespace {

/// A global has storage, until a pass makes it a local of a function or removes it.
Index instanceOfGlobal(const StageAnalysis& stage, const std::string& name, Index frame, bool& hasStorage) {
    hasStorage = std::ranges::any_of(stage.snapshot.variables, [&](const Variable& each) {
        return each.kind == Variable::Kind::Global && each.name.substr(0, each.name.find_first_of(".[")) == name &&
               (!each.storage.empty() || !stage.snapshot.isSpirv());
    });
    for (Index instance = 0; instance < count(stage.variables.instances); ++instance)
        if (const Instance& each = stage.variables.instances[instance];
            each.frame == kNone && each.function == stage.frames.all[frame].function &&
            stage.snapshot.variables[each.variable].name == name)
            return instance;
    return kNone;
}

/// A record that stands in no call of its variable's function, and that a debugger may follow all the same.
Index strayRecordOf(const StageAnalysis& stage, Index instance) {
    for (Index record = 0; record < count(stage.snapshot.records); ++record)
        if (const Record& each = stage.snapshot.records[record];
            stage.variables.ofRecord[record] == kNone && each.binding != Record::Binding::Nothing &&
            each.variable == stage.variables.instances[instance].variable)
            return record;
    return kNone;
}

void examineStop(const StageAnalysis& stage, stepper::DebuggerModel& exact, stepper::DebuggerModel& debugger,
                 const Copy& copy, Index instruction, Standing& standing) {
    std::vector<Index> right = exact.recordsAt(standing.instance, instruction);
    const std::vector<Index> followed = debugger.recordsAt(standing.instance, instruction);
    // Where a function is called once, such a record can be of no other call.
    const Instance& instance = stage.variables.instances[standing.instance];
    if (&debugger != &exact && instance.records.empty() &&
        std::ranges::count(stage.variables.instances, instance.variable, &Instance::variable) == 1)
        if (const Index stray = strayRecordOf(stage, standing.instance); stray != kNone)
            for (const Index at : exact.decoder().positionsOf(stray))
                right[at] = stray;
    const auto hasValue = [&](Index record) {
        return record != kNone && stage.snapshot.records[record].binding != Record::Binding::Nothing;
    };
    for (std::size_t at = 0; at < std::min(right.size(), copy.wanted.size()); ++at) {
        if (!copy.wanted[at] || (right[at] == kNone && copy.isUnsetAtFirst && standing.stops == 1))
            continue;
        standing.hasAny = standing.hasAny || (hasValue(right[at]) && hasValue(followed[at]));
        if (hasValue(right[at]) && !hasValue(followed[at]))
            standing.whyHidden = debugger.whyNotShown(standing.instance, instruction, right[at]);
        standing.showsGarbage = standing.showsGarbage || (&debugger != &exact && stage.snapshot.isSpirv() &&
                                                          followed[at] != kNone && !hasValue(followed[at]));
        if (hasValue(right[at]))
            continue;
        standing.missing[at] = true;
        standing.showsAnother = standing.showsAnother || hasValue(followed[at]);
        standing.whyMissing =
            right[at] == kNone ? "no record gives it a location there" : "its record says that it is optimised out";
    }
}

} // namespace

std::vector<Standing> standingsAt(const StageAnalysis& stage, const Subject& subject, stepper::Debugger debugger) {
    const std::unique_ptr<stepper::DebuggerModel> exact = makeDebuggerModel(stepper::Debugger::Exact, stage);
    const std::unique_ptr<stepper::DebuggerModel> other =
        debugger == stepper::Debugger::Exact ? nullptr : makeDebuggerModel(debugger, stage);
    std::unordered_map<Hash, Index> frameOfPath;
    for (const CallPath& path : stage.calls.paths())
        frameOfPath.emplace(path.id, path.frame);
    std::vector<Standing> standings;
    for (const Copy& copy : subject.copies) {
        Standing& standing = standings.emplace_back(Standing{.missing = std::vector<bool>(copy.wanted.size())});
        const Index frame = frameOfPath.contains(copy.path) ? frameOfPath.at(copy.path) : kNone;
        const std::vector<CodeRun> stops =
            frame == kNone ? std::vector<CodeRun>{} : stopsOn(stage, frame, subject.line);
        bool hasStorage = false;
        if (!stops.empty())
            standing.instance = copy.instance == 0 ? instanceOfGlobal(stage, subject.name, frame, hasStorage)
                                                   : stage.findInstance(copy.instance);
        for (const CodeRun& stop : stops) {
            ++standing.stops;
            if (standing.instance != kNone)
                examineStop(stage, *exact, other ? *other : *exact, copy, stop.begin, standing);
        }
        if (standing.instance == kNone && !hasStorage) {
            standing.missing = copy.wanted;
            standing.whyMissing = stops.empty() ? "no code is left on that line, so a debugger cannot stop there"
                                                : "its description or its storage is gone";
        }
        standing.hasAny = standing.hasAny || (standing.instance == kNone && hasStorage);
        if (std::string whyNot = whyUnread(debugger, stage.snapshot); !whyNot.empty())
            std::tie(standing.whyHidden, standing.hasAny) = std::pair(std::move(whyNot), false);
    }
    return standings;
}

} // namespace passlens::explain
