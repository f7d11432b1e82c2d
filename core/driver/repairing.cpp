// A repair has two rounds. The first mends what is broken and brings back lines and scopes. The second gives variables
// their values back: it is planned by symbolic runs, tried, held against real runs of the first stage, and planned
// again without whatever those contradict.
#include "core/driver/repairing.h"

#include "core/checks/running/stage_runs.h"
#include "core/debugger/seeds.h"
#include "core/debugger/values/values_file.h"
#include "core/driver/runnables.h"
#include "core/repair/repair.h"
#include "core/repair/restore_variables.h"
#include "core/support/files.h"

#include <cmath>
#include <list>

namespace passlens {
namespace {

using SharedAnalysis = std::shared_ptr<const StageAnalysis>;

/// After this many, a variable that a run still contradicts keeps only the module's own records.
constexpr int kMostTrials = 5;

void append(Inspection& stages, const SharedSnapshot& snapshot) {
    const StageAnalysis* const previous = stages.analyses.empty() ? nullptr : stages.analyses.back().get();
    stages.analyses.push_back(std::make_shared<const StageAnalysis>(snapshot, previous));
    stages.trace.stages.push_back({.snapshot = snapshot, .changed = true});
}

/// The stages of a finished module's own compile, and then that module. Throws a `UserError` that says why not.
Inspection recompiledStages(const PipelineState& loaded, const std::stop_token& stop) {
    PipelineState state{loaded.request, {loaded.info.input}, {}, loaded.locator};
    state.request.passes.clear();
    state.request.conversion = {};
    Inspection stages;
    Pipeline pipeline(state, stop, [&stages](const Stage& stage) {
        if (stage.snapshot)
            append(stages, stage.snapshot);
    });
    pipeline.worker.options.validates = false;
    pipeline.recompile(loaded.last);
    const Hash code = fingerprintOf(*loaded.last, SourceKeys(*loaded.last)).code;
    while (!stages.analyses.empty() && stages.analyses.back()->fingerprint.code != code) {
        stages.analyses.pop_back();
        stages.trace.stages.pop_back();
    }
    if (stages.analyses.empty())
        throw UserError(loaded.info.input,
                        concat(describe(state.info.compiler), " makes other code of its embedded source"));
    append(stages, loaded.last);
    stages.trace.info = state.info;
    return stages;
}

/// The instructions that gave the reference's results in every run, where those were not all alike.
std::unordered_set<Hash> confirmedInstructions(const StageRuns& stage) {
    std::unordered_map<Hash, std::set<std::uint64_t>> results;
    std::unordered_set<Hash> contradicted;
    for (const auto& [reference, history] : stage.runs) {
        const std::vector<Execution>& later = history->executions;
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
    std::unordered_set<Hash> confirmed;
    for (const auto& [key, distinct] : results)
        if (distinct.size() > 1 && !contradicted.contains(key))
            confirmed.insert(key);
    return confirmed;
}

class Repairer {
public:
    Repairer(Pipeline& pipeline, Inspection stages, const std::stop_token& stop)
        : pipeline_(pipeline), remarks_(pipeline.state.info.remarks), stages_(std::move(stages)), stop_(stop) {}

    Stage run() && {
        findEarlierStages();
        convert::RecordHistory history;
        for (const SharedAnalysis& analysis : stages_.analyses)
            history.add(analysis);
        SharedAnalysis result = tryPlan(stages_.analyses.back(), convert::planRepair(history), {}, edits_);
        try {
            if (result->snapshot.debugLevel == DebugLevel::Full)
                result = restoreVariables(result);
        } catch (const symbolic::TooComplex& limit) {
            remarks_.push_back(
                concat("No variable was restored, because the shader is past a limit: ", limit.what(), '.'));
        }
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
            append(stages_, state.last);
        if (stages_.analyses.size() > 1 || state.info.compiler.ran() || state.last->debugLevel != DebugLevel::Full ||
            !looksOptimised(*state.last))
            return;
        std::string whyNot = "it does not embed its source and arguments";
        try {
            if (state.info.canRecompile) {
                stages_ = recompiledStages(state, stop_);
                remarks_.push_back(concat(
                    describe(stages_.trace.info.compiler),
                    " makes the same code of the embedded source, so that compile says what each variable holds."));
                return;
            }
        } catch (const UserError& error) {
            whyNot = error.error.message.substr(
                error.error.message.starts_with(state.info.input + ": ") ? state.info.input.size() + 2 : 0);
        } catch (const WorkerFailure& failure) {
            whyNot = failure.sentence();
        }
        remarks_.push_back(
            concat("Variables that this module has lost can come back only from its source: ", whyNot, '.'));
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
        constexpr Index kMostSeeds = 6;
        const Request& request = pipeline_.state.request;
        Runnables runnables(stages_, request.limits, stop_);
        const stepper::Runnable first = runnables.first(count(stages_.analyses) - 1);
        const stepper::Runnable last = runnables.of(mended);
        std::string whyNot = first.executable->whyNot.empty() ? last.executable->whyNot : first.executable->whyNot;
        whyNot.insert(0, whyNot.empty() ? "" : "the interpreter does not support ");
        if (mended->snapshot.isSpirv() && !mended->snapshot.isNonSemantic)
            whyNot = "its debug info is not NonSemantic.Shader.DebugInfo";
        if (!whyNot.empty()) {
            if (stages_.analyses.size() > 1)
                remarks_.push_back(concat("No variable was restored, because ", whyNot, '.'));
            return mended;
        }
        stepper::Inputs inputs = request.checking.values ? *request.checking.values : stepper::Inputs{};
        if (!inputs.path.empty() && inputs.reference == nullptr)
            placeValues(inputs, first);
        const stepper::SeedChoice choice = chooseSeeds(first, inputs, kMostSeeds);
        for (const std::uint32_t seed : choice.seeds) {
            inputs.seed = seed;
            references_.emplace_back(first, inputs);
        }
        const StageRuns unrestored = runsOf(last);
        convert::VariableRestorer restorer(first, last, confirmedInstructions(unrestored));
        for (int trial = 1;; ++trial) {
            RepairPlan plan = restorer.plan();
            Edits edits = plan.edits;
            const bool changes = !plan.newRecords.empty() || !plan.records.empty();
            const SharedAnalysis result =
                changes ? tryPlan(mended, std::move(plan), first.stage->snapshot.module, edits) : mended;
            const StageRuns runs = changes ? runsOf(runnables.of(result)) : unrestored;
            if (contradicts(runs, trial, restorer) && trial <= kMostTrials)
                continue;
            if (std::ranges::count(edits, Edit::Kind::Restored, &Edit::kind) > 0)
                remarkOnProof(count(runs.runs), choice);
            edits_.insert(edits_.end(), edits.begin(), edits.end());
            return result;
        }
    }

    static bool contradicts(const StageRuns& runs, int trial, convert::VariableRestorer& restorer) {
        const StageAnalysis& stage = *runs.runnable.stage;
        bool isContradicted = false;
        for (const auto& [reference, history] : runs.runs) {
            for (const auto& [instance, scalar, instruction, hasMoved] : wrongScalarsOf(reference, stage, *history)) {
                isContradicted = true;
                restorer.refute(stage.instanceId(instance), scalar,
                                stage.keys.line(stage.snapshot.instructions[instruction].location.at), !hasMoved);
                if (trial == kMostTrials)
                    restorer.giveUp(stage.instanceId(instance));
            }
        }
        return isContradicted;
    }

    void remarkOnProof(Index runs, const stepper::SeedChoice& choice) {
        std::string text = "Each new record is proven by the data flow";
        if (runs == 0)
            text += " alone, since no run ends as the first stage's does";
        else
            text += concat(", and agrees with the first stage in ", counted(runs, "run"));
        if (runs > 0 && !choice.unreached.empty())
            text += concat(". On the ", counted(count(choice.unreached), "line"),
                           " that no run reached, it rests on the data flow alone");
        remarks_.push_back(text + '.');
    }

    Pipeline& pipeline_;
    std::vector<std::string>& remarks_;
    Inspection stages_;
    const std::stop_token& stop_;
    std::list<Reference> references_;
    Edits edits_;
};

} // namespace

void addRepairStage(Pipeline& pipeline, Inspection stages, const std::stop_token& stop) {
    pipeline.addOwnStage(Repairer(pipeline, std::move(stages), stop).run());
}

} // namespace passlens
