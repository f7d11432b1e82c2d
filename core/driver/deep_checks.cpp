// Gathers what the deep checks need: runs of each stage, and reruns of the pipeline.
#include "core/capture/live_debugging.h"
#include "core/checks/running/reruns.h"
#include "core/checks/running/stage_runs.h"
#include "core/debugger/debuggee.h"
#include "core/debugger/seeds.h"
#include "core/debugger/values/values_file.h"
#include "core/driver/driver.h"
#include "core/driver/pipeline.h"
#include "core/driver/run_inputs.h"
#include "core/driver/runnables.h"
#include "core/support/two_threads.h"

#include <deque>
#include <future>
#include <list>
#include <set>

namespace passlens {
namespace {

std::vector<const Check*> checksThatCanRun(Check::When when, const UnmetNeeds& unmet) {
    std::vector<const Check*> checks;
    for (const Check& check : allChecks())
        if (check.when == when && whyNotChecked(check, unmet).empty())
            checks.push_back(&check);
    return checks;
}

class StageRunner {
public:
    StageRunner(Inspection& inspection, const Request& request, const std::stop_token& stop)
        : inspection_(inspection), trace_(inspection.trace), stop_(stop), runnables_(inspection, request.limits, stop),
          request_(request) {}

    UnmetNeeds run() && {
        unmet_[Check::Run] = "the module describes no variables";
        SharedSnapshot last;
        for (Index index = firstToRun(); index < count(trace_.stages) && !stop_.stop_requested(); ++index) {
            if (!trace_.stages[index].changed || trace_.snapshotAt(index)->debugLevel != DebugLevel::Full)
                continue;
            last = trace_.snapshotAt(index);
            if (references_.empty())
                tryAsReference(index);
            else
                compareWithReference(index);
        }
        if (std::string reason = last == nullptr ? "" : whyUnread(stepper::Debugger::RenderDoc, *last);
            !reason.empty() && !wasDebugged_)
            unmet_[Check::KnownDialect] = std::move(reason);
        if (request_.checking.asksRenderDoc && !wasDebugged_)
            remark("The installed RenderDoc did not debug this shader, so any debugger-mismatch is only predicted.");
        blame_.addTo(trace_);
        return std::move(unmet_);
    }

private:
    Index firstToRun() {
        if (trace_.stages.empty() || !trace_.stages.front().snapshot->isHighLevel)
            return 0;
        const stepper::Runnable first = runnables_.first(trace_.lastStageIndex());
        return first.executable->whyNot.empty() ? inspection_.analyses.indexOf(first.stage->snapshot) : 0;
    }

    /// DXC folds branches on constants before it lowers a shader. No input leads to the lines that go with them.
    void dropFoldedLines(stepper::SeedChoice& choice) const {
        const Index stageIndex = runnables_.indexOfFirstLowered();
        if (stageIndex == count(trace_.stages) || trace_.stages[stageIndex].pass != "dxilgen")
            return;
        const SharedSnapshot lowered = trace_.snapshotAt(stageIndex);
        std::set<std::pair<std::string, std::uint32_t>> kept;
        for (const Instruction& instruction : lowered->instructions)
            if (const Position& at = instruction.location.at; at.line != 0 && !instruction.isDebugOnly())
                kept.emplace(lowered->pathOf(at.file), at.line);
        choice.lines -= static_cast<Index>(std::erase_if(
            choice.unreached, [&](const Place& place) { return !kept.contains({place.file, place.line}); }));
    }

    /// The first stage that can be run says what is right.
    void tryAsReference(Index index) {
        constexpr Index kMostSeeds = 6;
        StageRuns stage{runnables_[index]};
        if (const std::string& whyNot = stage.runnable.executable->whyNot; !whyNot.empty()) {
            unmet_[Check::Run] = "the interpreter does not support " + whyNot;
            return;
        }
        unmet_ = {{Check::EarlierRun, "there is no earlier stage to say what is right"}};
        const stepper::Inputs given = inputsFor(request_, stage.runnable, trace_.info.remarks, stop_);
        stepper::SeedChoice choice = chooseSeeds(stage.runnable, given, kMostSeeds);
        if (runnables_.isHighLevel(stage.runnable.stage->snapshot))
            dropFoldedLines(choice);
        Runs& runs = trace_.runs.emplace(Runs{trace_.stages[index].number, {}, choice.unreached, choice.lines});
        for (const stepper::Inputs& inputs : choice.runs) {
            stage.runs.push_back({references_.emplace_back(stage.runnable, inputs)});
            if (inputs.steered.empty())
                runs.seeds.push_back(inputs.seed);
            else
                ++runs.steered;
        }
        if (!choice.ending.isComplete())
            trace_.info.remarks.push_back(concat("Every run ends early, and nothing past that point was checked: ",
                                                 describe(choice.ending, stage.runnable.stage->snapshot), '.'));
        check(index, stage);
    }

    void compareWithReference(Index index) {
        StageRuns stage{runnables_[index]};
        std::string disagreement;
        std::vector<History> histories = onTwoThreads(
            references_.size(), [&](std::size_t at) { return History(stage.runnable, references_[at].inputs); });
        for (std::size_t at = 0; at < histories.size(); ++at) {
            Reference& reference = references_[at];
            History& history = histories[at];
            if (const std::string difference = reference.disagreementWith(history); difference.empty())
                stage.runs.push_back({reference, std::move(history)});
            else
                disagreement = concat("with seed ", reference.inputs.seed, ", ", difference);
        }
        if (stop_.stop_requested())
            return;
        if (!disagreement.empty() && !std::exchange(hasRemarked_, true))
            trace_.info.remarks.push_back(concat(
                "The run of ", describe(trace_.stages[index]), " does not give the same results as that of stage ",
                trace_.runs.value_or(Runs{}).stage, ": ", disagreement, ". Values are not checked in such a run."));
        if (!stage.runs.empty()) {
            unmet_.erase(Check::EarlierRun);
            check(index, stage);
        } else if (unmet_.contains(Check::EarlierRun)) {
            unmet_[Check::EarlierRun] = "no later stage has the same outputs";
        }
        followsGap_ = !disagreement.empty();
    }

    void remark(const std::string& sentence) {
        if (!sentence.empty() && std::ranges::count(trace_.info.remarks, sentence) == 0)
            trace_.info.remarks.push_back(sentence);
    }

    void askRenderDoc(StageRuns& stage) {
        for (const StageRuns::Run& run : stage.runs) {
            stepper::Inputs inputs = run.reference.inputs;
            const auto recording = capture::recordInRenderDoc(request_, stage.runnable, inputs, stop_);
            if (!recording->whyNot.empty() && !recording->hasCrashed) {
                remark(concat("The installed RenderDoc could not debug it: ", recording->whyNot, '.'));
                break;
            }
            remark(concat(recording->title(), " debugged the last stage."));
            remark(recording->departure);
            stage.recordings.emplace_back(std::move(inputs), recording);
            if (recording->hasCrashed)
                break;
        }
        wasDebugged_ = !stage.recordings.empty();
    }

    void check(Index index, StageRuns& runs) {
        if (request_.checking.asksRenderDoc &&
            std::ranges::none_of(std::span(trace_.stages).subspan(index + 1), &Stage::changed))
            askRenderDoc(runs);
        const CheckInput input{trace_.stages[index], *runs.runnable.stage, nullptr, &runs};
        blame_.observe(index, input, checksThatCanRun(Check::When::OnRun, unmet_), followsGap_);
        blame_.heal(index, input.stage, input.now);
    }

    const Inspection& inspection_;
    Trace& trace_;
    const std::stop_token& stop_;
    Runnables runnables_;
    const Request& request_;
    std::deque<Reference> references_;
    Blame blame_;
    UnmetNeeds unmet_;
    bool followsGap_ = false;
    bool hasRemarked_ = false;
    bool wasDebugged_ = false; // By the installed RenderDoc.
};

StageDigest digestOf(const Snapshot& snapshot, Hash debugInfo, Index stageIndex) {
    std::vector<Index> counts(snapshot.opcodes.size());
    for (const Instruction& instruction : snapshot.instructions)
        counts[instruction.opcode] +=
            static_cast<Index>(!instruction.isDebugOnly() && instruction.role != Instruction::Role::Header);
    StageDigest digest{stageIndex, debugInfo};
    for (Index opcode = 0; opcode < count(counts); ++opcode)
        if (const std::string& name = snapshot.opcodes[opcode];
            counts[opcode] > 0 && name != "OpUndef" && name != "OpNop")
            digest.code[name] = counts[opcode];
    return digest;
}

bool isCompilersOwn(const Stage& stage) {
    return (stage.kind == Stage::Kind::Input || stage.kind == Stage::Kind::Pass) &&
           stage.work == Stage::Work::External && !stage.isRealResult;
}

/// Empty unless it ran to its end.
std::vector<StageDigest> rerun(Request request, Pipeline::Mode mode, const std::stop_token& stop) {
    request.conversion = {};
    std::vector<StageDigest> digests;
    StageDigest last;
    const auto onStage = [&](const Stage& stage) {
        if (const SharedSnapshot& snapshot = stage.snapshot)
            last = digestOf(*snapshot, fingerprintOf(*snapshot, SourceKeys(*snapshot)).debugInfo, kNone);
        if (isCompilersOwn(stage))
            digests.push_back(last);
    };
    return runUnchecked(request, mode, stop, onStage) ? digests : std::vector<StageDigest>{};
}

std::string whyNotRerun(const Trace& trace, const Request& request) {
    if (trace.info.kind == RunInfo::InputKind::Log || trace.info.isSaved || trace.info.isComparison)
        return "saved stages cannot be run again";
    if (!trace.complete || trace.stages.back().kind == Stage::Kind::Failed)
        return "the pipeline did not finish";
    if (request.conversion.stage != kNone || (request.conversion.wanted() && !trace.stages.front().snapshot->isSpirv()))
        return "a conversion changes the pipeline";
    return trace.info.compiler.ran() || trace.info.optimiser.ran() ? "" : "no pass ran";
}

std::string whyNotStripped(const Trace& trace) {
    const RunInfo& info = trace.info;
    if (!info.optimiser.ran() || trace.stages.size() == 1)
        return "no pass ran";
    if (info.optimiser.name == info.compiler.name)
        return info.compiler.name + " runs its own passes, and cannot be given a stripped module";
    return trace.stages.front().snapshot->debugLevel == DebugLevel::None ? "the module has no debug info" : "";
}

std::pair<Reruns, UnmetNeeds> rerunPipeline(const Inspection& inspection, const Request& request,
                                            const std::stop_token& stop) {
    const Trace& trace = inspection.trace;
    if (std::string whyNot = whyNotRerun(trace, request); !whyNot.empty())
        return {{}, {{Check::Rerun, std::move(whyNot)}}};
    Reruns reruns;
    UnmetNeeds unmet;
    for (Index index = 0; index < count(trace.stages); ++index)
        if (isCompilersOwn(trace.stages[index])) {
            const SharedAnalysis stage = inspection.analyses[index];
            reruns.first.push_back(digestOf(stage->snapshot, stage->fingerprint.debugInfo, index));
        }
    const std::string whyNot = whyNotStripped(trace);
    if (whyNot.empty())
        reruns.stripped = rerun(request, Pipeline::Mode::WithoutDebugInfo, stop);
    if (reruns.stripped.empty())
        unmet[Check::StrippedRerun] = whyNot.empty() ? "the run without debug info did not finish" : whyNot;
    reruns.again = rerun(request, Pipeline::Mode::EveryStage, stop);
    if (reruns.again.empty())
        unmet[Check::PlainRerun] = "a second run did not finish";
    return {std::move(reruns), std::move(unmet)};
}

void runDeepChecks(Inspection& inspection, const Request& request, const std::stop_token& stop) {
    Trace& trace = inspection.trace;
    const bool reruns = request.checking.depth == Checking::Depth::Reruns;
    // The reruns mostly wait for the worker, and read a copy that does not change under them.
    std::future<std::pair<Reruns, UnmetNeeds>> pending;
    if (reruns)
        pending =
            std::async(std::launch::async, [&, given = inspection] { return rerunPipeline(given, request, stop); });
    UnmetNeeds unmet = StageRunner(inspection, request, stop).run();
    if (reruns) {
        auto [digests, lacking] = pending.get();
        unmet.merge(lacking);
        Blame blame;
        blame.observe(0, {trace.stages.front(), *inspection.analyses.front(), nullptr, nullptr, &digests},
                      checksThatCanRun(Check::When::OnRerun, unmet));
        blame.addTo(trace);
    }
    for (const Check::When when : {Check::When::OnRun, Check::When::OnRerun})
        for (const Check& check : allChecks())
            if (std::string reason = whyNotChecked(check, unmet); check.when == when && !reason.empty())
                trace.skippedChecks.push_back({std::string(check.id), std::move(reason)});
}

void disableChecks(Trace& trace, const std::vector<std::string>& checks) {
    if (checks.empty())
        return;
    std::erase_if(trace.findings,
                  [&](const Finding& finding) { return std::ranges::count(checks, finding.check) > 0; });
    std::erase_if(trace.skippedChecks,
                  [&](const SkippedCheck& skipped) { return std::ranges::count(checks, skipped.check) > 0; });
    for (const std::string& check : checks)
        trace.skippedChecks.push_back({check, "it is switched off"});
    trace.openingFinding = kNone;
    trace.groups = groupByCause(trace.findings);
}

} // namespace

void checkAgainstEachOther(const Inspection& first, Inspection& second, const std::array<std::string, 2>& labels,
                           const Request& request, const std::stop_token& stop) {
    constexpr Index kMostSeeds = 3;
    const stepper::Runnable theirs = Runnables(first, request.limits, stop).first(first.trace.lastStageIndex());
    std::list<Reference> references;
    if (theirs.executable->whyNot.empty())
        for (const stepper::Inputs& inputs : chooseSeeds(theirs, {}, kMostSeeds).runs)
            if (inputs.steered.empty()) // The two sides may call an input by different names.
                references.emplace_back(theirs, inputs);
    Runnables runnables(second, request.limits, stop);
    const Index last = second.trace.lastStageIndex();
    std::string whyNot = theirs.executable->whyNot;
    Blame blame;
    bool hasCompared = false;
    for (const stepper::Runnable& runnable : {runnables.first(last), runnables[last]}) {
        StageRuns own{runnable, {}, labels};
        whyNot = whyNot.empty() ? runnable.executable->whyNot : whyNot;
        for (Reference& reference : references)
            if (History history(runnable, reference.inputs);
                reference.history.ending.isComplete() && reference.disagreementWith(history).empty())
                own.runs.push_back({reference, std::move(history)});
        const Index index = second.analyses.indexOf(runnable.stage->snapshot);
        blame.observe(index, {second.trace.stages[index], *runnable.stage, nullptr, &own},
                      checksThatCanRun(Check::When::OnComparison, {}), hasCompared);
        hasCompared = hasCompared || !own.runs.empty();
    }
    blame.addTo(second.trace);
    if (!hasCompared)
        second.trace.skippedChecks.push_back(
            {"front-ends-disagree", whyNot.empty() ? "the two sides do not end with the same outputs"
                                                   : "the interpreter does not support " + whyNot});
    disableChecks(second.trace, request.checking.disabled);
}

void checkFurther(Inspection& inspection, const Request& request, const std::stop_token& stop) {
    const Checking& checking = request.checking;
    Trace& trace = inspection.trace;
    if (const auto& values = checking.values; values && !values->path.empty() && !checking.valuesAreShared)
        requireKnownNames(*values,
                          *Runnables(inspection, request.limits, stop).first(trace.lastStageIndex()).executable,
                          values->path);
    if (checking.depth != Checking::Depth::Static && !trace.runs)
        runDeepChecks(inspection, request, stop);
    disableChecks(trace, checking.disabled);
}

} // namespace passlens
