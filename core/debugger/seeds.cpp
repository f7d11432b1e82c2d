// Seeds are tried first. Then each chosen run is traced, and every branch that has gone only one way so far is flipped
// by changing the inputs that it tests. A run that takes a new way is traced in its turn. All limits count
// instructions, and not time, so the choice is the same on every machine.
#include "core/debugger/seeds.h"

#include "core/exec/steering/condition_solver.h"

#include <algorithm>
#include <deque>
#include <set>

namespace passlens::stepper {
namespace {

constexpr std::uint32_t kMostTried = 36;
/// Even with nothing new to reach, other values may show what the first hid.
constexpr Index kFewestChosen = 2;

using Lines = std::set<std::pair<Index, std::uint32_t>>;

struct Trial {
    Inputs inputs;
    Ending ending;
    Time time = 0;
    std::int64_t groupSteps = 0;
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

/// The lines of the functions that the entry point, or a shader that it traces a ray to, can call.
Lines linesWithCode(const Runnable& runnable) {
    const Snapshot& snapshot = runnable.stage->snapshot;
    const Executable& executable = *runnable.executable;
    std::vector<bool> canRun(snapshot.instructions.size(), !executable.whyNot.empty());
    for (std::vector<Index> pending{executable.entry}; executable.whyNot.empty() && !pending.empty();) {
        const Function& function = snapshot.functions[snapshot.instructions[pending.back()].function];
        pending.pop_back();
        if (canRun[function.begin])
            continue;
        std::fill(canRun.begin() + function.begin, canRun.begin() + function.end, true);
        for (std::size_t at = executable.starts[function.begin]; at < executable.starts[function.end]; ++at) {
            const Operation& operation = executable.operations[at];
            if (operation.code == Operation::Code::Call || operation.code == Operation::Code::EnterIf)
                pending.push_back(static_cast<Index>(operation.detail));
            if (operation.code == Operation::Code::TraceRay || operation.code == Operation::Code::CallShader)
                std::ranges::transform(executable.rayShaders, std::back_inserter(pending), &RayShader::entry);
        }
    }
    return linesOf(snapshot, canRun);
}

Trial finish(Machine& machine, const Snapshot& snapshot, Inputs inputs, Time limit = kMostSteps) {
    std::vector<bool> ran(snapshot.instructions.size());
    for (; machine.isRunning() && machine.time() <= limit; machine.step())
        if (machine.next() < count(ran))
            ran[machine.next()] = true;
    return {std::move(inputs), machine.ending(), machine.time(),
            machine.group() == nullptr ? 0 : machine.group()->steps, linesOf(snapshot, ran)};
}

class Steering {
public:
    Steering(const Runnable& runnable, Lines open)
        : runnable_(runnable), executable_(*runnable.executable), open_(std::move(open)),
          isTaken_(2 * executable_.operations.size()), attempts_(isTaken_.size()) {}

    std::vector<Trial> search(const std::vector<Inputs>& starts) && {
        constexpr std::int64_t kMostWork = 24'000'000;
        for (const Inputs& inputs : starts)
            pending_.push_back({inputs});
        for (; !pending_.empty() && !open_.empty() && work_ < kMostWork; pending_.pop_front())
            if (const Attempt& attempt = pending_.front(); !attempt.outcome || !isTaken_[*attempt.outcome])
                tryOut(attempt);
        return std::move(found_);
    }

private:
    struct Attempt {
        Inputs inputs;
        std::optional<std::size_t> outcome; ///< Of the branch that it should flip.
        Time limit = kMostSteps;
        std::shared_ptr<const std::vector<std::uint8_t>> route; ///< The outcomes of the run that came to that branch.
        std::vector<std::string> forBranch;                     ///< The inputs that were changed for the branch itself.
    };

    void aimAtHits(const Inputs& start) {
        constexpr int kMostStarts = 8;
        if (std::ranges::any_of(start.values(), [](const GivenValue& each) { return contains(each.name, ".hit."); }) ||
            ++startsAimedAtHits_ > kMostStarts)
            return;
        for (const auto& [part, value] : {std::pair("found", 1U), {"found", 0U}, {"opaque", 0U}, {"frontFace", 0U}}) {
            Inputs inputs = start;
            for (const Object& object : executable_.objects)
                if (object.isAccelerationStructure && executable_.shapes[object.shape].kind == Shape::Kind::Scalar)
                    inputs.steer(concat(object.name, ".hit.", part), {kBool, value});
            if (inputs.steered != start.steered)
                pending_.push_back({std::move(inputs)});
        }
    }

    void tryOut(const Attempt& attempt) {
        constexpr std::int64_t kCostOfTracing = 4;
        ConditionTrace trace(executable_, attempt.inputs);
        Machine machine(
            executable_, attempt.inputs,
            {.cache = runnable_.groupRuns.get(), .observer = [&](const Operation& operation, Invocation& invocation) {
                 trace.observe(operation, invocation);
             }});
        Trial trial = finish(machine, runnable_.stage->snapshot, attempt.inputs, attempt.limit);
        work_ += (kCostOfTracing * trial.time) + trial.groupSteps + (count(isTaken_) / 8);
        if (machine.isRunning() || trial.ending.kind == Ending::Kind::StepLimit)
            return;
        bool isNew = attempt.inputs.steered.empty();
        for (std::size_t outcome = 0; outcome < isTaken_.size(); ++outcome) {
            isNew = isNew || (trace.outcomes[outcome] > 0 && !isTaken_[outcome]);
            isTaken_[outcome] = isTaken_[outcome] || trace.outcomes[outcome] > 0;
        }
        if (attempt.outcome && !isTaken_[*attempt.outcome])
            tryAgain(attempt, *attempt.outcome, trace);
        if (!isNew && attempt.outcome)
            return;
        std::erase_if(open_, [&](const auto& line) { return trial.lines.contains(line); });
        aimAtOtherInvocations(trial, machine);
        aimAtBranches(trial, trace);
        aimAtHits(trial.inputs);
        if (!trial.inputs.steered.empty())
            found_.push_back(std::move(trial));
    }

    void aimAtOtherInvocations(const Trial& trial, const Machine& machine) {
        const Launch& launch = machine.launch();
        if (machine.group() == nullptr || !launch.isWorkgroup() || launch.isChosenByUser())
            return;
        std::set<Index> others;
        const std::vector<Instruction>& instructions = runnable_.stage->snapshot.instructions;
        for (std::size_t at = 0; at < std::min(instructions.size(), machine.group()->firstToRun.size()); ++at)
            if (const Position& place = instructions[at].location.at;
                machine.group()->firstToRun[at] != kNone && instructions[at].isExecutable() &&
                open_.contains({place.file, place.line}) && aimedAt_.insert({place.file, place.line}).second)
                others.insert(machine.group()->firstToRun[at]);
        for (const Index other : others) {
            Inputs inputs = trial.inputs;
            for (std::size_t axis = 0; const std::uint64_t id : launch.globalIdOf(other))
                inputs.steer(concat(semantic::kDispatchId, '.', "xyz"[axis++]), {kUint, id});
            pending_.push_back({std::move(inputs)});
        }
    }

    /// A flag that an earlier branch has set, or an entry of a table, is changed by way of that branch or index.
    std::vector<NamedNumber> changesFor(const ConditionTrace& trace, std::size_t at, std::uint8_t attempt,
                                        std::span<const std::string> fixed) {
        if (trace.conditions[at].node != kNone)
            return flipCondition(trace, at, fixed, work_);
        const bool takesIndex = attempt % 2 == 0;
        for (std::size_t earlier = at; earlier-- > 0;)
            if (const ConditionTrace::Condition& each = trace.conditions[earlier];
                each.node != kNone && (takesIndex || !each.isBound))
                return each.isBound ? varyCondition(trace, earlier, attempt)
                                    : flipCondition(trace, earlier, fixed, work_);
        return {};
    }

    void aim(Attempt attempt, const ConditionTrace& trace, std::size_t at, std::size_t outcome) {
        // One that has flipped the branch itself, and only has to get back there, is worth more.
        if (attempts_[outcome] >= (attempt.forBranch.empty() ? 16 : 48))
            return;
        const auto before = attempt.inputs.steered;
        const bool isBranchItself = trace.conditions[at].operation == outcome / 2;
        if (isBranchItself)
            attempt.forBranch.clear();
        for (const auto& [name, number] : changesFor(trace, at, attempts_[outcome]++, attempt.forBranch)) {
            attempt.inputs.steer(name, number);
            if (isBranchItself)
                attempt.forBranch.push_back(name);
        }
        if (attempt.inputs.steered != before)
            pending_.push_back(std::move(attempt));
    }

    /// A change can turn the run off its route, as when another index reads other data.
    void tryAgain(const Attempt& attempt, std::size_t outcome, const ConditionTrace& trace) {
        auto wrong = std::ranges::find(trace.conditions, outcome / 2, &ConditionTrace::Condition::operation);
        if (wrong == trace.conditions.end())
            wrong = std::ranges::find_if(trace.conditions, [&](const ConditionTrace::Condition& each) {
                return !each.isBound && (*attempt.route)[(2 * each.operation) + (each.holds ? 1 : 0)] == 0;
            });
        if (wrong != trace.conditions.end())
            aim(attempt, trace, wrong - trace.conditions.begin(), outcome);
    }

    void aimAtBranches(const Trial& trial, const ConditionTrace& trace) {
        constexpr Time kLongerRun = 100'000;
        const auto route = std::make_shared<const std::vector<std::uint8_t>>(trace.outcomes);
        for (std::size_t at = 0; at < trace.conditions.size() && !open_.empty(); ++at) {
            const ConditionTrace::Condition& condition = trace.conditions[at];
            const std::size_t other = (2 * condition.operation) + (condition.holds ? 0 : 1);
            // One that is pending will do, unless it can only change what an earlier branch tests.
            const auto isAimed = [&](const Attempt& each) {
                return each.outcome == other && (!each.forBranch.empty() || condition.node == kNone);
            };
            if (!condition.isBound && !isTaken_[other] && std::ranges::any_of(pending_, isAimed))
                continue;
            // An index is only ever brought back into bounds, and only if that ended the run.
            if (condition.isBound ? !condition.holds && !trial.ending.isComplete() : !isTaken_[other])
                aim({trial.inputs, condition.isBound ? std::nullopt : std::optional(other),
                     (2 * trial.time) + kLongerRun, route},
                    trace, at, other);
        }
    }

    const Runnable& runnable_;
    const Executable& executable_;
    Lines open_;
    Lines aimedAt_;
    std::vector<bool> isTaken_; // As `ConditionTrace::outcomes`.
    std::vector<std::uint8_t> attempts_;
    std::deque<Attempt> pending_;
    std::vector<Trial> found_;
    std::int64_t work_ = 0;
    int startsAimedAtHits_ = 0;
};

/// Every stage runs each that is chosen, so a long shader gets fewer.
void choose(std::vector<Trial> trials, Index most, Lines& open, SeedChoice& choice) {
    constexpr std::int64_t kGroupStepsPerStep = 8; // Nothing watches those.
    for (std::int64_t spent = 0; !trials.empty() && most > 0 && spent < kMostSteps / 4; --most) {
        const auto worthOf = [&](const Trial& trial) {
            const auto gain = std::ranges::count_if(trial.lines, [&](const auto& line) { return open.contains(line); });
            const bool isFirst = choice.runs.empty() && trial.ending.kind == Ending::Kind::Returned;
            return std::tuple(gain > 0 || count(choice.runs) < kFewestChosen, trial.ending.isComplete(),
                              isFirst ? INT32_MAX : gain);
        };
        const auto best = std::ranges::max_element(trials, {}, worthOf);
        if (!std::get<0>(worthOf(*best)))
            break;
        if (choice.runs.empty())
            choice.ending = best->ending;
        choice.runs.push_back(std::move(best->inputs));
        spent += best->time + (best->groupSteps / kGroupStepsPerStep);
        std::erase_if(open, [&](const auto& line) { return best->lines.contains(line); });
        trials.erase(best);
    }
}

} // namespace

SeedChoice chooseSeeds(const Runnable& runnable, const Inputs& inputs, Index most) {
    const Snapshot& snapshot = runnable.stage->snapshot;
    Lines open = linesWithCode(runnable);
    SeedChoice choice{.lines = count(open)};
    std::vector<Trial> trials;
    for (std::int64_t spent = 0; trials.size() < kMostTried && (spent < kMostSteps || count(trials) < kFewestChosen);
         spent += trials.back().time + trials.back().groupSteps) {
        Inputs seeded = inputs;
        seeded.seed += trials.size();
        Machine machine(*runnable.executable, seeded, {.cache = runnable.groupRuns.get()});
        const Trial& trial = trials.emplace_back(finish(machine, snapshot, std::move(seeded)));
        if (trial.ending.kind == Ending::Kind::Returned &&
            (most == 1 || (count(trials) >= kFewestChosen && std::ranges::includes(trial.lines, open))))
            break;
    }
    choose(std::move(trials), most, open, choice);
    if (most > 1 && !open.empty() && runnable.executable->whyNot.empty())
        choose(Steering(runnable, open).search(choice.runs), 2 * most, open, choice);
    for (const auto& [file, line] : open)
        choice.unreached.push_back({{}, snapshot.pathOf(file), line});
    return choice;
}

Reproduction reproductionOf(const Inputs& inputs, Time time, Debugger debugger) {
    return {inputs.seed,
            time,
            std::string(nameOf(debugger == Debugger::RenderDocLive ? Debugger::RenderDoc : debugger)),
            {},
            inputs.steered,
            inputs.waveSize};
}

} // namespace passlens::stepper
