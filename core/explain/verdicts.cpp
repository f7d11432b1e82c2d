#include "core/explain/verdicts.h"

#include "core/capture/live_debugging.h"
#include "core/checks/running/misreadings.h"
#include "core/checks/running/stage_runs.h"
#include "core/debugger/debuggee.h"
#include "core/debugger/seeds.h"
#include "core/driver/run_inputs.h"
#include "core/driver/runnables.h"

#include <algorithm>
#include <list>
#include <ranges>

namespace passlens::explain {
namespace {

class Examiner {
public:
    Examiner(const Inspection& inspection, const Subject& subject, const Request& request, const std::stop_token& stop)
        : inspection_(inspection), trace_(inspection.trace), subject_(subject), debugger_(subject.question.debugger),
          last_(trace_.lastStageIndex()), runnables_(inspection, request.limits, stop), request_(request), stop_(stop) {
    }

    std::vector<Verdict> examine(std::vector<std::string>& remarks) {
        const std::vector<Standing> standings = standingsAt(*inspection_.analyses[last_], subject_, debugger_);
        if (std::ranges::any_of(standings, &Standing::hasAny) || debugger_ == stepper::Debugger::RenderDocLive)
            startRuns(remarks);
        if (debugger_ == stepper::Debugger::RenderDocLive)
            askRenderDoc(remarks);
        std::vector<Verdict> verdicts;
        for (Index copy = 0; copy < count(standings); ++copy) {
            std::optional<Verdict> wrong = wrongValueIn(copy);
            wrong = wrong ? wrong : misreadingIn(copy);
            verdicts.push_back(wrong ? *wrong : verdictOn(copy, standings[copy]));
            if (seen_.contains(copy))
                applyWhatWasSeen(verdicts.back(), seen_.at(copy));
            verdicts.back().inlinedAt = subject_.copies[copy].inlinedAt;
        }
        return verdicts;
    }

private:
    void startRuns(std::vector<std::string>& remarks) {
        constexpr Index kMostSeeds = 6;
        const stepper::Runnable first = runnables_.first(last_);
        if (!first.executable->whyNot.empty()) {
            remarks.push_back(concat("Its value was not checked, because the interpreter does not support ",
                                     first.executable->whyNot, '.'));
            return;
        }
        const stepper::Inputs inputs = inputsFor(request_, first, remarks);
        const stepper::SeedChoice choice = chooseSeeds(first, inputs, kMostSeeds);
        for (const stepper::Inputs& each : choice.runs)
            references_.emplace_back(first, each);
        first_ = inspection_.analyses.indexOf(first.stage->snapshot);
        if (std::ranges::any_of(choice.unreached, [this](const Place& place) {
                return place.file == subject_.question.file && place.line == subject_.question.line;
            }))
            remarks.emplace_back(
                "Its value was not checked, because no run reached that line. Give inputs that do with --values.");
        else if (first.stage == inspection_.analyses[last_] && looksOptimised(first.stage->snapshot))
            remarks.emplace_back("Its value was not checked, because there is no earlier stage to say what is right.");
        else if (runsAt(last_).runs.empty())
            remarks.emplace_back("Its value was not checked, because no run of the last stage gives the same results "
                                 "as the first stage.");
    }

    /// With the first inputs that lead to the line.
    void askRenderDoc(std::vector<std::string>& remarks) {
        stepper::Runnable runnable = runsAt(last_).runnable;
        std::string whyNot = "no run stops at that line";
        for (const Reference& reference : references_) {
            if (scalarsShown(runnable, reference.inputs).empty())
                continue;
            stepper::Inputs inputs = reference.inputs;
            runnable.recording = capture::recordInRenderDoc(request_, runnable, inputs, stop_);
            whyNot = runnable.recording->whyNot;
            if (!whyNot.empty())
                break;
            seen_ = scalarsShown(runnable, inputs);
            live_ = {runnable, std::move(inputs)};
            if (!runnable.recording->departure.empty())
                remarks.push_back(runnable.recording->departure);
            return;
        }
        remarks.push_back(concat(
            "This is only predicted by the model of RenderDoc, because the installed one could not be asked: ", whyNot,
            '.'));
    }

    /// For each copy, the scalars that were asked about, at the first stop on the line.
    [[nodiscard]] std::map<Index, std::vector<stepper::DisplayedValue>>
    scalarsShown(const stepper::Runnable& runnable, const stepper::Inputs& inputs) const {
        const StageAnalysis& stage = *runnable.stage;
        std::map<Index, std::vector<stepper::DisplayedValue>> found;
        std::vector<stepper::DisplayedValue> shown;
        for (stepper::WatchedRun run(runnable, inputs, debugger_); run.machine.isRunning(); run.advance()) {
            const Index next = run.machine.next();
            if (!run.isAtStop() || (runnable.recording && run.machine.time() > runnable.recording->followsUntil))
                continue;
            for (Index copy = 0; copy < count(subject_.copies); ++copy) {
                const Index instance = stage.findInstance(subject_.copies[copy].instance);
                if (found.contains(copy) || instance == kNone ||
                    stage.variables.instances[instance].frame != stage.frames.ofInstruction[next])
                    continue;
                run.debuggerModel->read(instance, next, run.machine, shown);
                for (Index scalar = 0; scalar < count(shown); ++scalar)
                    if (isAbout(stage, copy, instance, scalar, next))
                        found[copy].push_back(shown[scalar]);
            }
        }
        return found;
    }

    void applyWhatWasSeen(Verdict& verdict, const std::vector<stepper::DisplayedValue>& scalars) const {
        constexpr std::size_t kMostListed = 16;
        std::vector<std::string> texts;
        for (const stepper::DisplayedValue& each : scalars | std::views::take(kMostListed))
            texts.push_back(each.text());
        const auto absent =
            std::ranges::count(scalars, stepper::DisplayedValue::Kind::Absent, &stepper::DisplayedValue::kind);
        if (verdict.state == State::Shown && absent > 0) {
            verdict.state = absent == count(scalars) ? State::Lost : State::PartlyShown;
            verdict.isMismatch = true;
        }
        verdict.explanation += concat(" Seen in ", live_.first.recording->title(), ": ", join(texts, ", "), '.');
    }

    const StageRuns& runsAt(Index stageIndex) {
        if (!runs_.contains(stageIndex)) {
            StageRuns stage{runnables_[stageIndex]};
            for (Reference& reference : references_)
                if (History history(stage.runnable, reference.inputs); reference.disagreementWith(history).empty())
                    stage.runs.push_back({reference, std::move(history)});
            runs_.emplace(stageIndex, std::move(stage));
        }
        return runs_.at(stageIndex);
    }

    [[nodiscard]] bool isAbout(const StageAnalysis& stage, Index copy, Index instance, Index scalar,
                               Index instruction) const {
        const Copy& wanted = subject_.copies[copy];
        const Instance& whose = stage.variables.instances[instance];
        return (wanted.instance == 0
                    ? whose.frame == kNone && stage.snapshot.variables[whose.variable].name == subject_.name
                    : stage.findInstance(wanted.instance) == instance) &&
               scalar < count(wanted.wanted) && wanted.wanted[scalar] &&
               stage.keys.line(stage.snapshot.instructions[instruction].location.at) == subject_.line;
    }

    std::optional<WrongScalar> wrongScalarAt(Index stageIndex, Index copy) {
        const SharedAnalysis held = inspection_.analyses[stageIndex];
        const StageAnalysis& stage = *held;
        if (!wrongScalars_.contains(stageIndex)) {
            std::vector<WrongScalar>& all = wrongScalars_[stageIndex];
            for (const auto& [reference, history] : runsAt(stageIndex).runs)
                if (history)
                    std::ranges::move(wrongScalarsOf(reference, stage, *history), std::back_inserter(all));
        }
        for (const WrongScalar& wrong : wrongScalars_.at(stageIndex))
            if (isAbout(stage, copy, wrong.instance, wrong.scalar, wrong.instruction))
                return wrong;
        return std::nullopt;
    }

    std::optional<Verdict> wrongValueIn(Index copy) {
        const std::optional<WrongScalar> wrong =
            references_.empty() || first_ == last_ ? std::nullopt : wrongScalarAt(last_, copy);
        if (!wrong)
            return std::nullopt;
        std::vector<Index> changed;
        for (Index stageIndex = first_ + 1; stageIndex <= last_; ++stageIndex)
            if (trace_.stages[stageIndex].changed)
                changed.push_back(stageIndex);
        const auto since =
            std::ranges::partition_point(changed, [&](Index stageIndex) { return !wrongScalarAt(stageIndex, copy); });
        const Index blamed = since == changed.end() ? last_ : *since;
        return blaming(
            blamed, State::Wrong,
            concat(quotedScalar(*inspection_.analyses[last_], wrong->instance, wrong->scalar), " shows ", wrong->shown,
                   " where it is ", wrong->right, ", since ", nameOf(blamed), ". ",
                   wrong->hasMoved
                       ? "That is its value from an earlier or a later line, because code or its record has moved."
                       : "The debug info names a value that it does not hold there."));
    }

    std::optional<Verdict> misreadingIn(Index copy) {
        std::optional<Verdict> verdict;
        const SharedAnalysis held = inspection_.analyses[last_];
        const StageAnalysis& stage = *held;
        const auto visit = [&](const Misreading& each, stepper::WatchedRun& run) {
            if (!verdict && !each.shown.isGarbage &&
                isAbout(stage, copy, each.instance, each.scalar, run.machine.next()))
                verdict = {.state = State::Wrong,
                           .explanation =
                               concat(titleOf(debugger_), " shows ", quotedScalar(stage, each.instance, each.scalar),
                                      " as ", each.shown.hasValue() ? each.shown.text() : "an error", " where it is ",
                                      each.right.text(),
                                      ". The module is right, so this is a debugger-mismatch: ", each.reason, '.'),
                           .isMismatch = true};
        };
        if (live_.first.recording) {
            forEachMisreading(live_.first, live_.second, debugger_, visit);
            return verdict;
        }
        for (const Reference& reference : references_)
            if (debugger_ != stepper::Debugger::Exact && !verdict)
                forEachMisreading(runsAt(last_).runnable, reference.inputs, debugger_, visit);
        return verdict;
    }

    [[nodiscard]] std::string nameOf(Index stageIndex) const {
        return concat(trace_.stages[stageIndex].pass, " (stage ", trace_.stages[stageIndex].number, ')');
    }

    [[nodiscard]] Verdict blaming(Index stageIndex, State state, std::string explanation) const {
        return {state, trace_.stages[stageIndex].number, trace_.stages[stageIndex].pass, std::move(explanation)};
    }

    /// As it was asked for, unless only some of that is meant.
    [[nodiscard]] std::string namesOf(const std::vector<bool>& scalars, const Copy& copy) const {
        const Snapshot& first = inspection_.analyses.front()->snapshot;
        std::vector<std::string> names;
        for (auto begin = scalars.begin();
             scalars != copy.wanted && (begin = std::find(begin, scalars.end(), true)) != scalars.end();) {
            const auto end = std::find(begin, scalars.end(), false);
            names.push_back(quote(subject_.name + pieceSuffix(first.types, first.variables[subject_.variable].type,
                                                              {begin - scalars.begin(), end - begin})));
            begin = end;
        }
        return names.empty() ? quote(subject_.question.variable) : join(names, ", ");
    }

    [[nodiscard]] Verdict verdictOn(Index index, const Standing& standing) const {
        const Copy& copy = subject_.copies[index];
        const std::string name = quote(subject_.question.variable);
        if (std::ranges::count(copy.wanted, true) == 0)
            return {.state = State::NotYetSet,
                    .explanation =
                        concat(name, " has not been given a value yet. A debugger stops before the line has run.")};
        if (standing.isWhole())
            return {.explanation = concat(name, " has a location at ",
                                          standing.stops == 1 ? "this line." : "every stop on this line.")};
        const State state = standing.hasAny ? State::PartlyShown : State::Lost;
        Verdict verdict{.state = state, .isMismatch = true};
        const std::string missing = namesOf(standing.missing, copy);
        const char* const has = contains(missing, ", ") ? " have" : " has";
        if (standing.whyMissing.empty()) {
            verdict.explanation =
                concat(name, " is in the debug info, but ", titleOf(debugger_), " does not show ",
                       standing.hasAny ? "all of " : "", "it, which is a debugger-mismatch: ", standing.whyHidden, '.');
        } else if (const Index since = stageThatLost(inspection_.analyses, subject_, index); since == 0) {
            const bool isFrontEnds = !looksOptimised(inspection_.analyses.front()->snapshot);
            verdict =
                blaming(0, isFrontEnds && !standing.hasAny ? State::NeverDescribed : state,
                        concat(missing, has, " no location here in ",
                               isFrontEnds ? "the front end's output" : "this module", ": ", standing.whyMissing, '.'));
        } else {
            verdict = blaming(since, state,
                              concat(missing, has,
                                     standing.stops > 1 ? " had no location at one or more of this line's stops"
                                                        : " had no location at this line",
                                     " since ", nameOf(since), ": ", standing.whyMissing, '.'));
        }
        if (standing.showsGarbage)
            verdict.explanation += concat(' ', stepper::kRenderDocGarbage, "; that is a debugger-mismatch.");
        else if (standing.showsAnother)
            verdict.explanation +=
                concat(' ', titleOf(debugger_),
                       " follows a record of another call or path in its place, so what it shows may be wrong.");
        verdict.isMismatch = verdict.isMismatch || standing.showsGarbage || standing.showsAnother;
        return verdict;
    }

    const Inspection& inspection_;
    const Trace& trace_;
    const Subject& subject_;
    const stepper::Debugger debugger_;
    const Index last_;
    Runnables runnables_;
    const Request& request_;
    const std::stop_token stop_;
    Index first_ = 0;
    std::pair<stepper::Runnable, stepper::Inputs> live_; // With the installed RenderDoc's recording, if there is one.
    std::map<Index, std::vector<stepper::DisplayedValue>> seen_;
    std::list<Reference> references_;
    std::map<Index, StageRuns> runs_;
    std::map<Index, std::vector<WrongScalar>> wrongScalars_;
};

} // namespace

std::vector<Verdict> verdictsOn(const Inspection& inspection, const Subject& subject, const Request& request,
                                std::vector<std::string>& remarks, const std::stop_token& stop) {
    return Examiner(inspection, subject, request, stop).examine(remarks);
}

Index stageThatLost(const StageAnalyses& stages, const Subject& subject, Index copy) {
    Subject one = subject;
    one.copies = {subject.copies[copy]};
    std::vector<bool> missing = standingsAt(*stages.back(), one, stepper::Debugger::Exact).front().missing;
    Index since = count(stages) - 1;
    for (; since > 0; --since) {
        if (stages[since - 1] == stages[since])
            continue;
        const std::vector<bool> earlier =
            standingsAt(*stages[since - 1], one, stepper::Debugger::Exact).front().missing;
        for (std::size_t at = 0; at < missing.size(); ++at)
            missing[at] = missing[at] && earlier[at];
        if (std::ranges::count(missing, true) == 0)
            break;
    }
    return since;
}

} // namespace passlens::explain
