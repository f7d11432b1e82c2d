#include "core/driver/session.h"

#include "core/inputs/saved_trace.h"
#include "core/source/outline.h"
#include "core/support/files.h"
#include "core/worker/worker_client.h"

#include <algorithm>
#include <chrono>
#include <filesystem>

namespace passlens {
namespace {

constexpr std::chrono::milliseconds kProgressInterval{150};

/// An optimiser may have taken their descriptions too, so the source is asked as well.
bool mayDeclareLocals(const Snapshot& snapshot) {
    if (std::ranges::any_of(snapshot.variables, [](const Variable& each) { return each.isLocal() && !each.generated; }))
        return true;
    // With no source to ask, it may.
    return std::ranges::all_of(snapshot.files, [](const SourceFile& file) { return file.text.empty(); }) ||
           std::ranges::any_of(snapshot.files,
                               [](const SourceFile& file) { return SourceOutline(file.text).declaresLocals(); });
}

/// The worker has said why, if the reason is a PDB.
void remarkOnLocals(Trace& trace) {
    const Snapshot& last = *trace.stages.back().snapshot;
    const Snapshot& first = *trace.stages.front().snapshot;
    RunInfo& info = trace.info;
    if (info.locals != Locals::Present)
        return;
    if (first.debugLevel != DebugLevel::Full) {
        info.locals = Locals::NoDebugInfo;
        info.remarks.push_back(
            concat(first.debugLevel == DebugLevel::None
                       ? "This module has no debug info. To add it"
                       : "This module has lines only: no scopes, inlined-at chains or variables. For those",
                   ", compile with ", first.debugFlags, "."));
    } else if (std::ranges::all_of(last.records,
                                   [](const Record& record) { return record.binding == Record::Binding::Nothing; }) &&
               mayDeclareLocals(first)) {
        info.locals = Locals::OptimisedOut;
        if (trace.stages.size() == 1)
            info.remarks.emplace_back("No local has a location: any that the source declares are optimised out. To "
                                      "keep them, compile with -Od.");
    }
}

void remarkOnSource(const Snapshot& first, std::vector<std::string>& remarks) {
    std::vector<std::string> missing;
    for (const SourceFile& file : first.files)
        if (file.origin == SourceFile::Origin::Missing && !file.isBuiltIn())
            missing.emplace_back(fileName(file.path));
    if (!missing.empty())
        remarks.push_back(concat("No source text was found for ", missing.front(),
                                 missing.size() > 1 ? concat(" and ", missing.size() - 1, " more") : "",
                                 ". Name its folder with --source-map."));
}

void compareWithLoaded(const Snapshot& loaded, Inspection& inspection) {
    Trace& trace = inspection.trace;
    const Fingerprint wanted = fingerprintOf(loaded, SourceKeys(loaded));
    // The latest stage with the same code: an unoptimised module matches an early one.
    Index stageIndex = trace.lastStageIndex();
    while (stageIndex >= 0 && inspection.analyses[stageIndex]->fingerprint.code != wanted.code)
        --stageIndex;
    trace.matchesLoadedCode = stageIndex >= 0;
    std::string verdict = "does not match the loaded code, so the compiler's version or options differ and these "
                          "passes may not be the ones that made it";
    if (stageIndex == trace.lastStageIndex())
        verdict = "matches the loaded code";
    else if (stageIndex >= 0)
        verdict = concat("matches the loaded code at stage ", trace.stages[stageIndex].number,
                         "; the later passes were not run on the loaded module");
    trace.info.remarks.insert(trace.info.remarks.begin(),
                              concat("Recompiled from the embedded source. The result ", verdict, "."));
}

/// Ends a run that has gone past one of PassLens's own limits.
struct PastLimit : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// With its analysis, roughly.
std::size_t footprintOf(const Snapshot& snapshot) {
    constexpr std::size_t kBytesForAnInstruction = 300;
    return snapshot.listing.size() + snapshot.binary.size() + (snapshot.instructions.size() * kBytesForAnInstruction);
}

/// Gathers the messages of one run of the worker.
class Collector {
public:
    Collector(const Request& request, const ProgressListener& listener) : request_(request), listener_(listener) {
        info.input = request.input;
    }

    void operator()(RunInfo message) {
        message.dependencies = std::move(info.dependencies);
        info = std::move(message);
    }
    void operator()(FileRead message) { info.dependencies.push_back(std::move(message.path)); }
    void operator()(LoadedModule message) { loaded_ = std::move(message.snapshot); }
    void operator()(const LogText& message) { log_ += message.text; }
    void operator()(Activity message) { activity = std::move(message); }
    void operator()(InputError message) {
        std::ranges::for_each(message.diagnostics, [this](Diagnostic& each) { rebase(each.file); });
        error = std::move(message);
    }
    void operator()(GeneratedFile message) { generated_ = std::move(message); }
    void operator()(const Executable& /*message*/) {}
    void operator()(SavedResults message) { savedResults = std::move(message.text); }
    void operator()(Finished /*message*/) {}

    void operator()(Preview message) {
        const auto snapshot = std::make_shared<const Snapshot>(std::move(message.snapshot));
        Inspection unchecked{{.info = info}, {std::make_shared<const StageAnalysis>(snapshot, nullptr)}};
        unchecked.trace.stages = {
            {.kind = Stage::Kind::Input, .pass = std::string(kInputPass), .snapshot = snapshot, .changed = true}};
        listener_(std::move(unchecked));
    }

    void operator()(StageMessage message) {
        if (message.isRealResult && fingerprintOf(message.snapshot, SourceKeys(message.snapshot)).debugInfo ==
                                        inspector_.lastAnalysis().fingerprint.debugInfo)
            return;
        keptBytes_ += footprintOf(message.snapshot);
        if (const std::size_t limit = request_.limits.memoryMegabytes; limit > 0 && keptBytes_ >> 20U > limit)
            throw PastLimit(concat("the stages went past the limit of ", limit, " MB (--memory-limit)"));
        replayDiffers_ = replayDiffers_ || message.isRealResult;
        Stage stage;
        stage.kind = message.kind;
        stage.isRealResult = message.isRealResult;
        stage.work = message.work;
        stage.edits = std::move(message.edits);
        stage.subject = std::move(message.subject);
        stage.pass = std::move(message.pass);
        stage.failure = std::move(message.failure);
        stage.failureOutput = std::move(message.failureOutput);
        if (message.hasSnapshot)
            stage.snapshot = std::make_shared<const Snapshot>(std::move(message.snapshot));
        inspector_.add(std::move(stage));
        hasStages = hasNews_ = true;
        // With some calls not followed, a later stage could be blamed for a variable that was merely overlooked.
        if (const std::string limit = inspector_.lastAnalysis().calls.limitReached(); !limit.empty())
            throw PastLimit(limit);
        reportProgress();
    }

    void reportProgress() {
        if (listener_ && hasNews_ && std::chrono::steady_clock::now() >= nextProgress_) {
            hasNews_ = false;
            listener_(inspection(false));
            nextProgress_ = std::chrono::steady_clock::now() + kProgressInterval;
        }
    }

    [[nodiscard]] Inspection inspection(bool complete) const {
        Inspection result = inspector_.inspection();
        result.trace.info = info;
        result.trace.log = log_;
        result.trace.generated = generated_;
        remarkOnLocals(result.trace);
        remarkOnSource(*result.trace.stages.front().snapshot, result.trace.info.remarks);
        if (replayDiffers_)
            result.trace.info.remarks.emplace_back("The replay of DXC's passes does not end exactly as the real "
                                                   "compile does, so the real result is shown as the last stage.");
        if (loaded_ && complete)
            compareWithLoaded(*loaded_, result);
        return result;
    }

    RunInfo info;
    std::optional<InputError> error;
    std::string savedResults;
    Activity activity{"starting", {}};
    bool hasStages = false;

private:
    /// Makes a path of the worker's lead to the same file from here.
    void rebase(std::string& path) const {
        if (!path.empty())
            path = (std::filesystem::path(request_.workingFolder) / path).string();
    }

    const Request& request_;
    const ProgressListener& listener_;
    Inspector inspector_;
    std::optional<Snapshot> loaded_;
    std::optional<GeneratedFile> generated_;
    std::string log_;
    std::size_t keptBytes_ = 0;
    bool hasNews_ = false;
    bool replayDiffers_ = false;
    std::chrono::steady_clock::time_point nextProgress_;
};

/// Runs the worker, and records in `collector.info` why it ended early. Returns how, unless a pass is to blame.
std::optional<WorkerFailure> collect(Collector& collector, const Job& job, const std::stop_token& stop) try {
    using enum WorkerFailure::Kind;
    std::optional<WorkerFailure> failure = runWorker(
        job, stop, [&](Message message) { std::visit(collector, std::move(message)); },
        [&] { collector.reportProgress(); });
    const Activity activity = collector.activity;
    if (stop.stop_requested()) {
        collector.info.shortfall = {Shortfall::Kind::RunEndedEarly, "cancelled"};
    } else if (failure && (activity.pass.empty() || failure->kind == Killed)) {
        collector.info.shortfall = {Shortfall::Kind::RunEndedEarly, concat("PassLens's worker ", failure->description,
                                                                           " while ", activity.description)};
        return failure;
    } else if (failure) {
        collector(StageMessage{Stage::Kind::Failed, activity.pass, false, {}, failure->description});
        if (failure->kind != Crashed)
            collector.info.shortfall = {Shortfall::Kind::PassHitLimit,
                                        concat(activity.pass, ' ', failure->description)};
    }
    return std::nullopt;
} catch (const PastLimit& limit) {
    collector.info.shortfall = {Shortfall::Kind::RunEndedEarly, limit.what()};
    return std::nullopt;
} catch (const UserError& userError) {
    collector.error = userError.error;
    return std::nullopt;
}

} // namespace

InspectionResult inspect(const Request& request, const std::stop_token& stop, const ProgressListener& listener) {
    std::string validatorTrouble;
    while (true) {
        Collector collector(request, listener);
        const std::optional<WorkerFailure> failure =
            collect(collector,
                    {.request = request,
                     .validate = validatorTrouble.empty(),
                     .purpose = listener ? Job::Purpose::Watch : Job::Purpose::Trace},
                    stop);
        const Shortfall shortfall = collector.info.shortfall;
        // Of all that reads a module, the validator is the likeliest to crash, and the rest is useful without it.
        if (failure &&
            (failure->kind == WorkerFailure::Kind::Crashed || failure->kind == WorkerFailure::Kind::OutOfMemory) &&
            collector.activity.isReading && validatorTrouble.empty()) {
            validatorTrouble = shortfall.reason;
            continue;
        }
        if (collector.error)
            return Failure{*collector.error, collector.info};
        if (!collector.hasStages)
            return Failure{UserError(collector.info.input, shortfall.reason).error, collector.info};
        const bool isComplete = shortfall.kind != Shortfall::Kind::RunEndedEarly;
        Inspection inspection = collector.inspection(isComplete);
        std::vector<std::string>& remarks = inspection.trace.info.remarks;
        if (!validatorTrouble.empty())
            remarks.push_back(validatorTrouble + ", so it was run again without the validator.");
        if (!isComplete)
            remarks.insert(remarks.begin(),
                           concat(static_cast<char>(std::toupper(shortfall.reason.front())), shortfall.reason.substr(1),
                                  ". Any stages after ", inspection.trace.stages.back().number, " are missing."));
        inspection.trace.complete = isComplete;
        try {
            if (!collector.savedResults.empty())
                restoreResults(collector.savedResults, inspection.trace);
        } catch (const FormatError& error) {
            return Failure{{concat(request.input, ": this cannot be read as a saved trace: ", error.what()), {}, {}},
                           collector.info};
        }
        return inspection;
    }
}

} // namespace passlens
