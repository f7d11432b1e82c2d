// wrong-value: at a source line, a variable shows a value that it does not hold there.
//
// The problem. Nothing in a module says what a variable should hold, and an optimiser may move, merge and unroll code,
// so a later stage does not stop at the same lines in the same order as the source.
//
// The approach. The first stage that can be run is the reference, and a later stage is run on the same inputs. For each
// stop of the later run:
//  1. Find the reference's visits that the stop may be. If one of its instructions ran as often in both runs, with the
//     same results, that anchors it to one visit. Otherwise every visit of its line is a candidate.
//  2. Accept any value that the variable held during any candidate, since a debugger may stop anywhere within a line.
//  3. Drop what other rounding would change, by running the reference again with jittered arithmetic.
//  4. Call what is left a warning if it is the variable's own value, seen early or late because code has moved, and
//     otherwise an error.
// Wherever the evidence is unclear there is no finding.
//
// Terms. A visit is a stretch of a run that stays on one line, and a stop is a visit of the later run. A turn is one
// execution of an instruction. A timeline is the values that one scalar of a variable shows over time.
#include "core/analysis/loops.h"
#include "core/checks/running/stage_runs.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <unordered_set>

namespace passlens {
namespace {

using stepper::nearlyEqual;
using stepper::Number;

constexpr std::uint32_t kJitteredRuns = 3;
/// A stop that could be any of more visits than this gets no verdict.
constexpr std::size_t kMostCandidates = 64;

/// Calls `visit` with each run of executions that share a key.
template <typename Visit>
void forEachKey(const std::vector<Execution>& executions, const Visit& visit) {
    for (auto begin = executions.begin(); begin != executions.end();) {
        const auto end =
            std::find_if(begin, executions.end(), [&](const Execution& each) { return each.key != begin->key; });
        visit(std::span(std::exchange(begin, end), end));
    }
}

bool holds(Timeline::const_iterator begin, Timeline::const_iterator end, const Number& number) {
    return std::any_of(begin, end, [&](const Change& change) {
        return change.shown.hasValue() && nearlyEqual(change.shown.number, number);
    });
}

/// Without maximal reconvergence, a pass may change which lanes run an instruction together.
bool hasOtherLanes(const History& truth, const History& later) {
    return std::ranges::any_of(later.executions, [&](const Execution& now) {
        if (!now.isConvergent || !now.result)
            return false;
        const auto was = std::ranges::equal_range(truth.executions, now.key, {}, &Execution::key);
        return !was.empty() && std::ranges::none_of(was, [&](const Execution& each) {
            return !each.result || nearlyEqual(*each.result, *now.result);
        });
    });
}

/// The value at the start of a visit or, if there is none yet, at its end.
Timeline::const_iterator rightDuring(const Timeline& truth, const Visit& visit) {
    const auto first = changeAt(truth, visit.begin);
    return first->shown.hasValue() ? first : changeAt(truth, visit.end);
}

/// Whether its code, or one of the calls that lead to it, is in a loop.
bool isInLoop(const StageAnalysis& stage, const Loops& loops, const Visit& visit) {
    const auto loopsAt = [&](Index instruction) {
        return instruction != kNone && loops.ofBlock[stage.snapshot.instructions[instruction].block] != kNone;
    };
    for (Index path = visit.path; path != kNone; path = stage.calls.paths()[path].parent)
        if (loopsAt(stage.calls.paths()[path].call))
            return true;
    return loopsAt(visit.instruction);
}

} // namespace

class WrongValueFinder {
public:
    WrongValueFinder(Reference& reference, const StageAnalysis& stage, const History& later)
        : reference_(reference), truth_(reference.history), stage_(stage), later_(later),
          anchors_(later.visits.size(), kNone), turns_(later.visits.size()) {
        for (const Visit& visit : later.visits)
            ++stopsAt_[{visit.path, visit.instruction}];
        anchorVisits();
        findLaterWork();
    }

    std::vector<Observation> find() {
        const std::vector<Index> globals = globalInstancesOf(stage_);
        for (Index stop = 0; stop < count(later_.visits); ++stop) {
            const Visit& visit = later_.visits[stop];
            const std::span<const Index> candidates = candidatesFor(stop);
            if (candidates.empty() || candidates.size() > kMostCandidates)
                continue;
            for (const Index instance : stage_.variables.ofFrame[stage_.calls.paths()[visit.path].frame])
                if (!stage_.snapshot.variables[stage_.variables.instances[instance].variable].generated &&
                    stage_.isInScope(stage_.variables.instances[instance], visit.instruction))
                    examine(stop, candidates, instance);
            for (const Index instance : globals)
                if (isVisible(instance, globals, visit.instruction))
                    examine(stop, candidates, instance);
        }
        return std::move(found_);
    }

    std::vector<WrongScalar> scalars;

private:
    /// A global that was made local may be described once for each function that uses it.
    [[nodiscard]] bool isVisible(Index instance, const std::vector<Index>& globals, Index instruction) const {
        const Snapshot& snapshot = stage_.snapshot;
        const auto variableOf = [&](Index each) -> const Variable& {
            return snapshot.variables[stage_.variables.instances[each].variable];
        };
        return stage_.variables.instances[instance].function == snapshot.instructions[instruction].function &&
               (snapshot.isWithin(snapshot.instructions[instruction].location.scope, variableOf(instance).scope) ||
                std::ranges::count_if(
                    globals, [&](Index each) { return variableOf(each).name == variableOf(instance).name; }) == 1);
    }

    /// An instruction that ran as often at both stages, with the same results, ties its visits together one by one.
    void anchorVisits() {
        forEachKey(later_.executions, [this](std::span<const Execution> now) {
            const auto was = std::ranges::equal_range(truth_.executions, now.front().key, {}, &Execution::key);
            const bool corresponds = std::ranges::equal(now, was, [](const Execution& one, const Execution& other) {
                return !one.result || !other.result || nearlyEqual(*one.result, *other.result);
            });
            for (std::size_t turn = 0; turn < now.size(); ++turn) {
                Index& anchor = anchors_[now[turn].visit];
                if (corresponds && (anchor == kNone || was[turn].visit < anchor))
                    anchor = was[turn].visit;
                turns_[now[turn].visit] = std::max(turns_[now[turn].visit], now.size());
            }
        });
    }

    /// The visits of the reference that a stop may be. Code that ran more often than it should has been speculated.
    [[nodiscard]] std::span<const Index> candidatesFor(Index stop) const {
        const Visit& visit = later_.visits[stop];
        const auto visits = reference_.visitsOfPlace_.find(visit.place);
        if (visits == reference_.visitsOfPlace_.end() ||
            stopsAt_.at({visit.path, visit.instruction}) > count(visits->second))
            return {};
        if (anchors_[stop] != kNone)
            return {&anchors_[stop], 1};
        // Outside a loop a line has no turn to skip, so more turns mean that a pass has split its instructions.
        return hasExtraTurns(stop) && reference_.repeatablePlaces_.contains(visit.place) ? std::span<const Index>()
                                                                                         : visits->second;
    }

    [[nodiscard]] bool hasExtraTurns(Index stop) const {
        return anchors_[stop] == kNone && turns_[stop] > reference_.turnsOfPlace_[later_.visits[stop].place];
    }

    /// For each stop, the earliest work of the reference that is surely still to come.
    void findLaterWork() {
        earliestToCome_.assign(later_.visits.size(), INT32_MAX);
        for (Index stop = count(later_.visits) - 1; stop > 0; --stop) {
            const std::span<const Index> candidates = candidatesFor(stop);
            earliestToCome_[stop - 1] = std::min(
                earliestToCome_[stop], candidates.empty() ? INT32_MAX : truth_.visits[candidates.back()].begin);
        }
    }

    /// Whether the reference leaves room for this value during a visit. Once a line `isDone`, what it sets is set.
    static bool allows(const Timeline& truth, const Visit& visit, const Number& shown, bool isDone) {
        const auto first = changeAt(truth, visit.begin);
        if (first == truth.end())
            return true;
        const auto last = changeAt(truth, visit.end);
        for (auto change = first; change <= last; ++change)
            if (change->shown.hasValue()
                    ? !std::isfinite(change->shown.number.value()) || nearlyEqual(change->shown.number, shown)
                    : !isDone || change == last)
                return true;
        return false;
    }

    void examine(Index stop, std::span<const Index> candidates, Index instance) {
        const Visit& visit = later_.visits[stop];
        const Instance& whose = stage_.variables.instances[instance];
        const bool isJump = !stage_.snapshot.instructions[visit.instruction].isExecutable();
        Hash id = idOf(stage_, instance, visit.path);
        const auto now = later_.timelines.find(id);
        if (whose.frame == kNone && !truth_.timelines.contains(id))
            id = idOfGlobal(stage_.snapshot.variables[whose.variable].name);
        const auto was = truth_.timelines.find(id);
        if (now == later_.timelines.end() || was == truth_.timelines.end() || now->second.size() != was->second.size())
            return;
        for (std::size_t scalar = 0; scalar < now->second.size(); ++scalar) {
            const Timeline& truth = was->second[scalar];
            const auto shown = changeAt(now->second[scalar], visit.begin);
            if (shown == now->second[scalar].end() || !shown->shown.hasValue() ||
                std::ranges::any_of(candidates, [&](Index each) {
                    return allows(truth, truth_.visits[each], shown->shown.number, isJump);
                }))
                continue;
            const bool moved = isExplainedByOrder(stop, candidates, truth, now->second[scalar], shown);
            const Hash once = hashOf(id, visit.place, moved);
            // A jump often outlives the code around it, so that its line says little about order.
            if (!reported_.contains(mix(once, scalar)) && !(moved && isJump) &&
                reference_.isStable(id, scalar,
                                    std::max(truth_.visits[candidates.back()].begin,
                                             rightDuring(truth, truth_.visits[candidates.back()])->time))) {
                reported_.insert(mix(once, scalar));
                scalars.push_back({instance, static_cast<Index>(scalar), visit.instruction, moved, shown->shown.text(),
                                   rightDuring(truth, truth_.visits[candidates.front()])->shown.text()});
                if (reported_.insert(once).second) {
                    report(stop, candidates, instance, scalar, truth, shown->shown, moved);
                    found_.back().finding.mayBeOlder = reference_.namedTooEarly_.contains(mix(id, scalar));
                }
            }
        }
    }

    /// Whether the value is one of the variable's own, seen early or late because code or its record has moved.
    [[nodiscard]] bool isExplainedByOrder(Index stop, std::span<const Index> candidates, const Timeline& truth,
                                          const Timeline& shown, Timeline::const_iterator current) const {
        const Number& number = current->shown.number;
        if (!holds(truth.begin(), truth.end(), number))
            return false;
        const Visit& visit = truth_.visits[candidates.front()];
        const auto right = rightDuring(truth, visit);
        if (candidates.size() > 1 && turns_[stop] > 1 && holds(right, truth.end(), number))
            return true;
        // A value from the future is due to order if the right one has been and gone, or was never to be shown.
        if (!holds(truth.begin(), right, number))
            return holds(shown.begin(), current, right->shown.number) ||
                   !holds(current, shown.end(), right->shown.number);
        const auto next = std::next(current);
        return !later_.ending.isComplete() || earliestToCome_[stop] < right->time ||
               holds(next, shown.end(), right->shown.number) || (next != shown.end() && !next->shown.hasValue());
    }

    void report(Index stop, std::span<const Index> candidates, Index instance, std::size_t scalar,
                const Timeline& truth, const DisplayedValue& shown, bool moved) {
        constexpr std::size_t kMostValues = 3;
        const Visit& visit = later_.visits[stop];
        Observation& observation = found_.emplace_back(
            observeAtStop(stage_, instance, visit.path, visit.instruction,
                          reproductionOf(reference_.inputs, visit.begin, stepper::Debugger::Exact), later_.inputsRead));
        std::vector<std::string> values;
        for (const Index candidate : candidates)
            if (std::string text = rightDuring(truth, truth_.visits[candidate])->shown.text();
                values.size() < kMostValues && std::ranges::count(values, text) == 0)
                values.push_back(std::move(text));
        Finding& finding = observation.finding;
        finding.message = concat("at line ", finding.line, ", ", quotedScalar(stage_, instance, scalar), " shows ",
                                 shown.text(), "; it is ", join(values, " or "), " there");
        finding.severity = moved ? Severity::Warning : Severity::Error;
        finding.revision = hasExtraTurns(stop) ? 4 : 1;
        finding.cause = moved ? "moved-value" : "wrong-value";
        finding.consequence =
            moved ? "The value is the variable's own, but from an earlier or a later line, because code or its record "
                    "has moved. Any debugger will show it; the code itself is right."
                  : "The compiler wrote it wrong: any debugger that trusts the debug info will show this, though the "
                    "shader's outputs are right. Report it to the compiler's maintainers.";
        observation.identity = mix(observation.identity, static_cast<Hash>(moved));
        observation.group = mix(observation.group, static_cast<Hash>(moved));
    }

    Reference& reference_;
    const History& truth_;
    const StageAnalysis& stage_;
    const History& later_;
    std::vector<Index> anchors_; // By stop, a visit of the reference.
    std::vector<std::size_t> turns_;
    std::map<std::pair<Index, Index>, Index> stopsAt_; // By path and instruction.
    std::vector<Time> earliestToCome_;
    std::unordered_set<Hash> reported_;
    std::vector<Observation> found_;
};

Reference::Reference(stepper::Runnable runnable, stepper::Inputs inputs)
    : runnable(std::move(runnable)), inputs(std::move(inputs)), history(this->runnable, this->inputs) {
    for (Index visit = 0; visit < count(history.visits); ++visit)
        visitsOfPlace_[history.visits[visit].place].push_back(visit);
    const StageAnalysis& stage = *this->runnable.stage;
    const Loops loops(stage.snapshot, stage.flow);
    const bool showsItsLoops = loops.isReducible && !looksOptimised(stage.snapshot); // None has been unrolled.
    for (const Visit& visit : history.visits)
        if (!showsItsLoops || isInLoop(stage, loops, visit) || visitsOfPlace_[visit.place].size() > 1)
            repeatablePlaces_.insert(visit.place);
    forEachKey(history.executions, [this](std::span<const Execution> turns) {
        std::size_t& most = turnsOfPlace_[history.visits[turns.front().visit].place];
        most = std::max(most, turns.size());
    });
}

void Reference::noteStage(const History& later) {
    const auto kindOf = [](const Change& change) { return change.shown.kind; };
    namedTooEarly_.clear();
    for (const auto& [id, timelines] : later.timelines)
        for (std::size_t scalar = 0; scalar < timelines.size(); ++scalar)
            if (std::ranges::count(timelines[scalar], DisplayedValue::Kind::NotRun, kindOf) > 0)
                namedTooEarly_.insert(mix(id, scalar));
}

std::string Reference::disagreementWith(const History& later) const {
    if (history.ending.kind != later.ending.kind ||
        (later.ending.kind == stepper::Ending::Kind::Unsupported && history.ending.detail != later.ending.detail) ||
        later.ending.kind == stepper::Ending::Kind::StepLimit)
        return describe(later.ending);
    if (history.atomics != later.atomics)
        return "its atomics run in another order, or find other values";
    if (hasOtherLanes(history, later))
        return "a wave operation gives another result, as it would with other lanes active";
    for (const auto& [name, value] : inputs.steered)
        if (const auto input = stepper::findInput(*runnable.executable, name);
            input && input->object->hasDefault &&
            std::ranges::count(later.inputsRead, name, &stepper::NamedNumber::name) == 0)
            return concat(quote(name), " can no longer be set to ", value);
    // What a discarded pixel had written by then may have moved past the discard.
    return later.ending.kind == stepper::Ending::Kind::Discarded ? ""
                                                                 : differenceBetween(history.outputs, later.outputs);
}

std::vector<WrongScalar> wrongScalarsOf(Reference& reference, const StageAnalysis& stage, const History& history) {
    WrongValueFinder finder(reference, stage, history);
    finder.find();
    return std::move(finder.scalars);
}

Observations checkWrongValue(const CheckInput& input) {
    Observations found;
    for (const StageRuns::Run& run : input.runs->runs) {
        if (!run.history)
            continue;
        std::ranges::move(WrongValueFinder(run.reference, input.now, *run.history).find(), std::back_inserter(found));
        run.reference.noteStage(*run.history);
    }
    for (Observation& observation : found)
        observation.finding.message.insert(0, concat("after ", input.stage.pass, ", "));
    std::ranges::stable_sort(found, {}, [](const Observation& each) { return each.finding.severity; });
    return found;
}

bool Reference::isStable(Hash instance, std::size_t scalar, Time until) {
    while (jittered_.size() < kJitteredRuns)
        jittered_.emplace_back(runnable, inputs, jittered_.size() + 1);
    const Timeline& truth = history.timelines.at(instance)[scalar];
    return std::ranges::all_of(jittered_, [&](const History& other) {
        const auto timelines = other.timelines.find(instance);
        const auto agreesAt = [&](Time time) {
            const auto one = changeAt(truth, time);
            const auto two = changeAt(timelines->second[scalar], time);
            return time > until || (one != truth.end() && two != timelines->second[scalar].end() &&
                                    nearlyEqual(one->shown.number, two->shown.number));
        };
        return timelines != other.timelines.end() && agreesAt(until) &&
               std::ranges::all_of(truth, agreesAt, &Change::time);
    });
}

} // namespace passlens
