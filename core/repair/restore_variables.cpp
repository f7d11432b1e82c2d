#include "core/repair/restore_variables.h"

#include "core/checks/running/history.h"
#include "core/repair/record_placement.h"
#include "core/repair/restoration_account.h"

#include <algorithm>
#include <ranges>

namespace passlens::convert {

VariableRestorer::VariableRestorer(stepper::Runnable earlier, stepper::Runnable later, RunEvidence runs, Gaps open)
    : earlier_(std::move(earlier)), later_(std::move(later)), before_(*earlier_.runnable.stage),
      now_(*later_.runnable.stage), decoder_(now_.snapshot, false), runs_(std::move(runs)), open_(std::move(open)) {
    for (Index path = 0; path < count(before_.calls.paths()); ++path)
        earlierPathOfId_.emplace(before_.calls.paths()[path].id, path);
    for (Index scope = 0; scope < count(now_.snapshot.scopes); ++scope)
        if (const auto [known, isNew] = scopeOfKey_.emplace(now_.keys.scope(scope), scope); !isNew)
            known->second = kNone;
    const std::vector<bool> reachable = reachableFunctions(now_.snapshot);
    for (Index function = 0; function < count(reachable); ++function)
        if (reachable[function])
            addFunction(function);
}

void VariableRestorer::addFunction(Index function) {
    using Start = symbolic::Correspondence::Start;
    Start earlierStart{before_.snapshot.instructions[earlier_.runnable.executable->entry].function};
    Start laterStart{function};
    if (now_.snapshot.functions[function].begin != later_.runnable.executable->entry) {
        const auto frame = std::ranges::find(now_.frames.all, function, &Frame::function);
        laterStart.path =
            frame == now_.frames.all.end() ? kNone : now_.calls.pathsOf(frame - now_.frames.all.begin()).front();
        const auto path = earlierPathOfId_.find(laterStart.path == kNone ? 0 : now_.calls.paths()[laterStart.path].id);
        if (path == earlierPathOfId_.end() ||
            before_.frames.all[before_.calls.paths()[path->second].frame].site != kNone)
            return;
        earlierStart = {before_.frames.all[before_.calls.paths()[path->second].frame].function, path->second};
    }
    symbolic::Correspondence& match =
        matches_.emplace_back(earlier_, earlierStart, later_, laterStart, runs_.confirmed);

    // A caller's variables are looked at once for each line of its callees.
    std::map<Index, std::vector<Index>*> pointsOfPath;
    std::vector<Index>& allPoints = pointLists_.emplace_back();
    const std::vector<symbolic::ProgramPoint>& points = match.later->points;
    for (Index point = 0; point < count(points); ++point) {
        allPoints.push_back(point);
        const bool startsLine = point == 0 || points[point - 1].visit != points[point].visit;
        for (Index path = points[point].path; path != kNone && (startsLine || path == points[point].path) &&
                                              now_.frames.all[now_.calls.paths()[path].frame].function == function;
             path = now_.calls.paths()[path].parent) {
            std::vector<Index>*& list = pointsOfPath[path];
            list = list == nullptr ? &pointLists_.emplace_back() : list;
            list->push_back(point);
        }
    }
    std::map<Hash, Subject> subjects;
    for (const auto& [laterPath, list] : pointsOfPath) {
        const auto path = earlierPathOfId_.find(now_.calls.paths()[laterPath].id);
        if (path == earlierPathOfId_.end())
            continue;
        for (const Index instance : before_.variables.ofFrame[before_.calls.paths()[path->second].frame])
            addInstance({.id = before_.instanceId(instance, path->second),
                         .path = path->second,
                         .earlierInstance = instance,
                         .earlierVariable = before_.variables.instances[instance].variable,
                         .frame = now_.calls.paths()[laterPath].frame},
                        *list, subjects);
    }
    for (const Index instance : globalInstancesOf(now_)) {
        const Instance& global = now_.variables.instances[instance];
        WantedInstance wanted{.id = now_.instanceId(instance),
                              .earlierInstance = before_.findInstance(now_.instanceId(instance))};
        wanted.earlierVariable =
            wanted.earlierInstance != kNone
                ? before_.variables.instances[wanted.earlierInstance].variable
                : stepper::variableOf(before_.snapshot, {now_.snapshot.variables[global.variable].name});
        if (global.function == function && wanted.earlierVariable != kNone)
            addInstance(std::move(wanted), allPoints, subjects);
    }
    // With nothing earlier to go by, a stray record may be all that is known of its variable.
    for (Index record = 0; before_.fingerprint.code != now_.fingerprint.code && record < count(now_.snapshot.records);
         ++record) {
        const Record& stray = now_.snapshot.records[record];
        if (const auto subject = subjects.find(now_.keys.variable(stray.variable));
            now_.variables.ofRecord[record] == kNone && subject != subjects.end() &&
            now_.snapshot.instructions[stray.instruction].function == function)
            subject->second.strayRecords.push_back(record);
    }
    for (Subject& subject : subjects | std::views::values) {
        subject.match = &match;
        subjects_.push_back(std::move(subject));
    }
}

void VariableRestorer::addInstance(WantedInstance wanted, const std::vector<Index>& points,
                                   std::map<Hash, Subject>& subjects) {
    const Variable& variable = before_.snapshot.variables[wanted.earlierVariable];
    const std::int64_t size = scalarsOf(before_.snapshot.types, variable.type);
    wanted.instance = now_.findInstance(wanted.id);
    const Index own = wanted.instance == kNone ? kNone : now_.variables.instances[wanted.instance].variable;
    const auto scope = scopeOfKey_.find(before_.keys.scope(variable.scope));
    if (own != kNone)
        wanted.scope = now_.snapshot.variables[own].scope;
    else if (scope != scopeOfKey_.end())
        wanted.scope = scope->second;
    if (variable.generated || wanted.scope == kNone ||
        std::cmp_greater(size, symbolic::SymbolicMachine::kMostScalars) ||
        (wanted.earlierInstance != kNone && before_.isAmbiguous(wanted.earlierInstance)) ||
        (own != kNone && (now_.isAmbiguous(wanted.instance) || std::cmp_not_equal(decoder_.sizeOf(own), size))))
        return;
    Subject& subject = subjects[own == kNone ? before_.keys.variable(wanted.earlierVariable) : now_.keys.variable(own)];
    subject.variable = own;
    if (const auto gaps = open_.find(wanted.id); gaps != open_.end())
        wanted.openGaps = &gaps->second;
    subject.instances.push_back(std::move(wanted));
    subject.points.push_back(&points);
}

RepairPlan VariableRestorer::plan() {
    RepairPlan repairs;
    for (Subject& subject : subjects_)
        planSubject(subject, repairs);
    for (Index scope = 0; !repairs.newVariables.empty() && scope < count(before_.snapshot.scopes); ++scope) {
        const auto same = scopeOfKey_.find(before_.keys.scope(scope));
        repairs.scopeOfEarlier.push_back(same == scopeOfKey_.end() ? kNone : same->second);
    }
    return repairs;
}

Gaps VariableRestorer::gaps() const {
    Gaps all;
    for (const Subject& subject : subjects_)
        for (const WantedInstance& wanted : subject.instances)
            all.emplace(wanted.id, wanted.gaps);
    return all;
}

void VariableRestorer::planSubject(Subject& subject, RepairPlan& repairs) {
    std::vector<Index> removed = subject.strayRecords;
    for (std::size_t at = 0; at < subject.instances.size(); ++at) {
        WantedInstance& wanted = subject.instances[at];
        wanted.stops.clear();
        wanted.removedRecords.clear();
        if (!abandoned_.contains(wanted.id))
            chooseLocations(*subject.match, *later_.runnable.executable, *subject.points[at], runs_, decoder_,
                            subject.sources, wanted);
        removed.insert(removed.end(), wanted.removedRecords.begin(), wanted.removedRecords.end());
    }
    const WantedInstance& first = subject.instances.front();
    const auto imported = std::ranges::find(repairs.newVariables, first.earlierVariable, &ImportedVariable::original);
    const Index variable = subject.variable != kNone ? subject.variable
                                                     : count(now_.snapshot.variables) +
                                                           static_cast<Index>(imported - repairs.newVariables.begin());
    const std::size_t records = repairs.newRecords.size();
    const bool repeats = placeRecords(
        now_,
        {variable, before_.snapshot.types, before_.snapshot.variables[first.earlierVariable].type, subject.instances},
        decoder_, subject.sources, repairs);
    if (subject.variable == kNone && imported == repairs.newVariables.end() && repairs.newRecords.size() > records)
        repairs.newVariables.push_back({first.earlierVariable, first.scope});
    for (const Index record : removed)
        repairs.records.push_back({RecordRepair::Action::Remove, now_.snapshot.records[record].instruction});

    const auto note = [&](std::string reason) {
        repairs.edits.push_back(
            editOfVariable(before_.snapshot, first.earlierVariable, Edit::Kind::Changed, std::move(reason)));
    };
    accountFor(before_.snapshot, now_, subject.instances, subject.sources, repairs.edits);
    if (repeats)
        note("a record is added where RenderDoc would have shown another value or none");
    if (!subject.strayRecords.empty())
        note("a record that belonged to none of its calls is removed");
}

void VariableRestorer::refute(Hash instance, Index scalar, Hash line, bool isWrongOutright) {
    runs_.refutedLines.insert(hashOf(instance, scalar, line));
    for (const Subject& subject : subjects_) {
        for (const WantedInstance& wanted : subject.instances) {
            for (const WantedStop& stop : wanted.id == instance ? wanted.stops : std::span<const WantedStop>()) {
                const Hash source = stop.scalars[scalar].source;
                if (!stop.startsLine || !subject.sources.contains(source) ||
                    now_.keys.line(now_.snapshot.instructions[stop.instruction].location.at) != line)
                    continue;
                runs_.doubtedSources.insert(hashOf(instance, scalar, source));
                if (isWrongOutright)
                    runs_.refutedSources.insert(mix(instance, source));
            }
        }
    }
}

} // namespace passlens::convert
