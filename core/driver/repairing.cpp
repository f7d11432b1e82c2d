// A repair has two rounds. The first mends what is broken and brings back lines and scopes. The second gives variables
// their values back: it is planned by symbolic runs, tried, held against real runs of the first stage, and planned
// again without whatever those contradict.
#include "core/driver/repairing.h"

#include "core/checks/running/misreadings.h"
#include "core/checks/running/stage_runs.h"
#include "core/debugger/seeds.h"
#include "core/driver/run_inputs.h"
#include "core/driver/runnables.h"
#include "core/repair/repair.h"
#include "core/repair/restore_variables.h"
#include "core/support/files.h"

#include <cmath>
#include <list>

namespace passlens {
namespace {

/// After this many, a variable that a run still contradicts keeps only the module's own records.
constexpr int kMostTrials = 5;

/// The stages of a finished module's own compile, and then that module. Throws a `UserError` that says why not.
Inspection recompiledStages(const PipelineState& loaded, const std::stop_token& stop) {
    PipelineState state{loaded.request, {loaded.info.input}, {}, loaded.locator};
    state.request.passes.clear();
    state.request.conversion = {};
    Inspection stages;
    Pipeline pipeline(state, stop, [&stages](Stage stage) { addUnchecked(stages, std::move(stage)); });
    pipeline.worker.options.validates = false;
    pipeline.recompile(loaded.last);
    const Hash code = fingerprintOf(*loaded.last, SourceKeys(*loaded.last)).code;
    while (!stages.analyses.empty() && stages.analyses.back()->fingerprint.code != code) {
        stages.analyses.removeLast();
        stages.trace.stages.pop_back();
    }
    if (stages.analyses.empty())
        throw UserError(loaded.info.input,
                        concat(describe(state.info.compiler), " compiles its embedded source to different code"));
    addUnchecked(stages, {.snapshot = loaded.last, .isRealResult = true});
    stages.trace.info = state.info;
    return stages;
}

/// An instruction is confirmed if it gave the reference's results in every run, and those were not all alike.
convert::RunEvidence evidenceOf(const StageRuns& stage) {
    convert::RunEvidence evidence;
    std::unordered_map<Hash, std::set<std::uint64_t>> results;
    std::unordered_set<Hash> contradicted;
    for (const auto& [reference, history] : stage.runs) {
        const History& run = history ? *history : reference.history;
        for (const Visit& visit : run.visits)
            evidence.reachedPlaces.insert(visit.place);
        const std::vector<Execution>& later = run.executions;
        for (auto begin = later.begin(); begin != later.end();) {
            const auto now = std::ranges::equal_range(later, begin->key, {}, &Execution::key);
            if (!std::ranges::equal(
                    now, std::ranges::equal_range(reference.history.executions, begin->key, {}, &Execution::key),
                    [](const Execution& one, const Execution& other) {
                        return one.result && other.result && nearlyEqual(*one.result, *other.result);
                    }))
                contradicted.insert(begin->key);
            for (; begin != now.end(); ++begin)
                if (begin->result && std::isnormal(begin->result->value()))
                    results[begin->key].insert(begin->result->bits);
        }
    }
    for (const auto& [key, distinct] : results)
        if (distinct.size() > 1 && !contradicted.contains(key))
            evidence.confirmed.insert(key);
    return evidence;
}

/// What `debugger-mismatch` would report, by its debugger, variable and line.
std::unordered_multimap<Hash, WrongScalar> mismatchesOf(const StageRuns& runs) {
    const StageAnalysis& stage = *runs.runnable.stage;
    std::unordered_multimap<Hash, WrongScalar> mismatches;
    std::unordered_set<Hash> seen;
    for (const StageRuns::Run& each : runs.runs) {
        for (const stepper::Debugger debugger : {stepper::Debugger::RenderDoc, stepper::Debugger::Pix}) {
            forEachMisreading(
                runs.runnable, each.reference.inputs, debugger,
                [&](const Misreading& misreading, stepper::WatchedRun& run) {
                    const Index stop = run.machine.next();
                    // PIX applies a record wherever its value is made, but passes over a constant.
                    const bool isOfThisLine =
                        debugger == stepper::Debugger::RenderDoc ||
                        (misreading.right.record != kNone &&
                         stage.snapshot.records[misreading.right.record].binding == Record::Binding::Constant);
                    if (!misreading.shown.isGarbage && misreading.shown.whyUnheld == nullptr &&
                        seen.insert(hashOf(debugger, misreading.instance, misreading.scalar, stop)).second)
                        mismatches.emplace(
                            hashOf(debugger,
                                   stage.keys.variable(stage.variables.instances[misreading.instance].variable),
                                   stage.keys.line(stage.snapshot.instructions[stop].location.at)),
                            WrongScalar{misreading.instance, misreading.scalar, stop, isOfThisLine});
                });
        }
    }
    return mismatches;
}

class Repairer {
public:
    Repairer(Pipeline& pipeline, Inspection stages, const std::stop_token& stop)
        : pipeline_(pipeline), remarks_(pipeline.state.info.remarks), stages_(std::move(stages)), stop_(stop) {}

    Stage run() && {
        findEarlierStages();
        convert::RecordHistory history;
        for (Index stage = 0; stage < count(stages_.analyses); ++stage)
            history.add(stages_.analyses[stage], !stages_.trace.stages[stage].isRealResult);
        SharedAnalysis result = tryPlan(stages_.analyses.back(), convert::planRepair(history), {}, edits_);
        try {
            if (result->snapshot.debugLevel == DebugLevel::Full)
                result = restoreVariables(result);
        } catch (const symbolic::TooComplex& limit) {
            remarks_.push_back(
                concat("No variable was restored, because the shader is past a limit: ", limit.what(), '.'));
        }
        if (!proof_.empty() && std::ranges::count(edits_, Edit::Kind::Restored, &Edit::kind) > 0)
            remarks_.push_back(proof_);
        tidy(edits_);
        return {.pass = std::string(kRepairPass),
                .snapshot = result->shared,
                .work = Stage::Work::Repairs,
                .edits = std::move(edits_)};
    }

private:
    void findEarlierStages() {
        const PipelineState& state = pipeline_.state;
        // A compiler's real result is no stage where the replay of its passes equals it.
        if (stages_.analyses.back()->shared != state.last)
            addUnchecked(stages_, {.snapshot = state.last, .isRealResult = true});
        if (stages_.analyses.size() > 1 || state.info.compiler.ran() || state.last->debugLevel != DebugLevel::Full ||
            !looksOptimised(*state.last))
            return;
        std::string whyNot = "it does not embed its source and arguments";
        try {
            if (state.info.canRecompile) {
                stages_ = recompiledStages(state, stop_);
                remarks_.push_back(concat(
                    describe(stages_.trace.info.compiler),
                    " compiles the embedded source to the same code, so variables are restored from that compile."));
                return;
            }
        } catch (const UserError& error) {
            whyNot = causeOf(error, state.info.input);
        } catch (const WorkerFailure& failure) {
            whyNot = failure.sentence();
        }
        remarks_.push_back(concat(
            "Lost variables can be restored only by repeating the module's compile, which was not possible: ", whyNot,
            '.'));
    }

    SharedAnalysis tryPlan(const SharedAnalysis& stage, RepairPlan plan, const Module& earlier, Edits& edits) {
        const bool needsEarlier = !plan.newVariables.empty();
        Repair::Result result =
            pipeline_.worker.run(Repair{stage->shared, std::move(plan), needsEarlier ? earlier : Module{}});
        edits = std::move(result.edits);
        return std::make_shared<const StageAnalysis>(pipeline_.complete(std::move(result.snapshot)), stage.get());
    }

    StageRuns runsOf(stepper::Runnable runnable) {
        StageRuns stage{std::move(runnable)};
        for (Reference& reference : references_)
            if (History history(stage.runnable, reference.inputs); reference.disagreementWith(history).empty())
                stage.runs.push_back({reference, std::move(history)});
        return stage;
    }

    SharedAnalysis restoreVariables(const SharedAnalysis& mended) {
        Runnables runnables(stages_, pipeline_.state.request.limits, stop_);
        const stepper::Runnable last = runnables.of(mended);
        stepper::Runnable first = runnables.first(count(stages_.analyses) - 1);
        // What the first round has taken back must not come back from the module as it was.
        if (first.stage == stages_.analyses.back())
            first = last;
        std::string whyNot = first.executable->whyNot.empty() ? last.executable->whyNot : first.executable->whyNot;
        whyNot.insert(0, whyNot.empty() ? "" : "the interpreter does not support ");
        if (mended->snapshot.isSpirv() && !mended->snapshot.isNonSemantic)
            whyNot = "its debug info is not NonSemantic.Shader.DebugInfo";
        if (!whyNot.empty()) {
            if (stages_.analyses.size() > 1)
                remarks_.push_back(concat("No variable was restored, because ", whyNot, '.'));
            return mended;
        }
        // DXC's first lowered stage is more like its last than the front end's output is, so that more values and stops
        // are found in it. The front end's output adds only what was lost by then.
        const std::optional<stepper::Runnable> lowered =
            first.stage->snapshot.isHighLevel ? runnables.firstLowered(count(stages_.analyses) - 2) : std::nullopt;
        if (!lowered || !lowered->executable->whyNot.empty())
            return restoreFrom(first, last, runnables);
        SharedAnalysis halfway = restoreFrom(*lowered, last, runnables);
        try {
            return restoreFrom(first, halfway == mended ? last : runnables.of(halfway), runnables);
        } catch (const symbolic::TooComplex& limit) {
            remarks_.push_back(concat("Nothing that was lost before dxilgen was restored, because the front end's "
                                      "output is past a limit: ",
                                      limit.what(), '.'));
            return halfway;
        }
    }

    SharedAnalysis restoreFrom(const stepper::Runnable& first, const stepper::Runnable& last, Runnables& runnables) {
        constexpr Index kMostSeeds = 6;
        const Request& request = pipeline_.state.request;
        const SharedAnalysis& mended = last.stage;
        references_.clear();
        oldMismatches_.reset();
        const stepper::Inputs inputs = inputsFor(request, first, remarks_);
        const stepper::SeedChoice choice = chooseSeeds(first, inputs, kMostSeeds);
        for (const stepper::Inputs& each : choice.runs)
            references_.emplace_back(first, each);
        const StageRuns unrestored = runsOf(last);
        convert::VariableRestorer restorer(first, last, evidenceOf(unrestored), std::move(gaps_));
        for (int trial = 1;; ++trial) {
            RepairPlan plan = restorer.plan();
            Edits edits = plan.edits;
            const bool changes = !plan.newRecords.empty() || !plan.records.empty();
            const SharedAnalysis result =
                changes ? tryPlan(mended, std::move(plan), first.stage->snapshot.module, edits) : mended;
            const StageRuns runs = changes ? runsOf(runnables.of(result)) : unrestored;
            if (contradicts(runs, runnables, trial, restorer) && trial <= kMostTrials)
                continue;
            gaps_ = restorer.gaps();
            proof_ = proofOf(count(runs.runs), choice);
            edits_.insert(edits_.end(), edits.begin(), edits.end());
            return result;
        }
    }

    /// A repair must show no wrong value, and must not make a debugger misread what it did not before.
    bool contradicts(const StageRuns& runs, Runnables& runnables, int trial, convert::VariableRestorer& restorer) {
        const StageAnalysis& stage = *runs.runnable.stage;
        std::vector<WrongScalar> faults;
        for (const auto& [reference, history] : runs.runs)
            if (history)
                std::ranges::move(wrongScalarsOf(reference, stage, *history), std::back_inserter(faults));
        for (const auto& [identity, mismatch] : mismatchesOf(runs)) {
            if (!oldMismatches_)
                oldMismatches_ = mismatchesOf(runsOf(runnables.of(stages_.analyses.back())));
            if (!oldMismatches_->contains(identity))
                faults.push_back(mismatch);
        }
        for (const WrongScalar& fault : faults) {
            const Hash line = stage.keys.line(stage.snapshot.instructions[fault.instruction].location.at);
            restorer.refute(stage.instanceId(fault.instance), fault.scalar, line, !fault.hasMoved);
            if (trial == kMostTrials)
                restorer.giveUp(stage.instanceId(fault.instance));
        }
        return !faults.empty();
    }

    static std::string proofOf(Index runs, const stepper::SeedChoice& choice) {
        std::string text = "Each new record is proven by the data flow";
        if (runs == 0)
            text += " alone, since no test run gives the same results as the first stage";
        else
            text += concat(", and agrees with the first stage in ", counted(runs, "run"));
        if (runs > 0 && !choice.unreached.empty())
            text += concat(". On the ", counted(count(choice.unreached), "line"),
                           " that no run reached, it rests on the data flow alone");
        return text + '.';
    }

    Pipeline& pipeline_;
    std::vector<std::string>& remarks_;
    Inspection stages_;
    const std::stop_token& stop_;
    std::list<Reference> references_;
    std::optional<std::unordered_multimap<Hash, WrongScalar>> oldMismatches_;
    Edits edits_;
    convert::Gaps gaps_;
    std::string proof_;
};

} // namespace

void addRepairStage(Pipeline& pipeline, Inspection stages, const std::stop_token& stop) {
    pipeline.addOwnStage(Repairer(pipeline, std::move(stages), stop).run());
}

} // namespace passlens
