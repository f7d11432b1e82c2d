#include "core/driver/driver.h"

#include "core/driver/conversion.h"
#include "core/driver/remarks.h"
#include "core/exec/inputs.h"
#include "core/inputs/saved_trace.h"
#include "core/support/files.h"
#include "core/worker/packed_snapshot.h"

#include <QScopeGuard>

#include <chrono>
#include <filesystem>

namespace passlens {

struct Checkpoint {
    Request asked;
    PipelineState pipeline;
    Inspector inspector{Identity::Exact};
    std::size_t keptBytes = 0;
    bool replayDiffers = false;
    std::string validatorTrouble; ///< Why the validator is not run.
    bool forgetsStages = false;
};

namespace {

constexpr std::chrono::milliseconds kProgressInterval{150};

/// Ends a run that has gone past one of PassLens's own limits.
struct PastLimit : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// With its analysis, roughly.
std::size_t footprintOf(const Snapshot& snapshot) {
    constexpr std::size_t kBytesForAnInstruction = 300;
    return snapshot.module.listing.size() + snapshot.module.binary.size() +
           (snapshot.instructions.size() * kBytesForAnInstruction);
}

/// Whether `request` would run the same pipeline. A conversion can choose its target, cut it short or add a stage to
/// it.
bool serves(const Checkpoint& checkpoint, Request request) {
    const RunInfo& info = checkpoint.pipeline.info;
    const Conversion& earlier = checkpoint.asked.conversion;
    const Conversion next = std::exchange(request.conversion, earlier);
    const bool choseTarget = info.kind == RunInfo::InputKind::Source && request.target.empty() && next.to != earlier.to;
    const bool ranLlvm = !info.compiler.ran() && info.optimiser.ran() && !checkpoint.pipeline.last->isSpirv();
    return request == checkpoint.asked && next.stage == earlier.stage && !info.isSaved &&
           (!choseTarget || next.to.empty() || next.impliedTarget() == info.target) &&
           (!ranLlvm || next.isThroughSpirv() == earlier.isThroughSpirv());
}

/// One attempt at a request: its pipeline, its conversion, and the static checks of each stage as it comes.
class Driver {
public:
    Driver(Checkpoint start, const std::stop_token& stop, const ProgressListener& listener)
        : state_(std::move(start)), info_(state_.pipeline.info), listener_(listener), stop_(stop),
          pipeline_(state_.pipeline, stop, [this](Stage stage) { add(std::move(stage)); }) {
        pipeline_.worker.options.validates = state_.validatorTrouble.empty();
        pipeline_.worker.whileWaiting = [this] { reportProgress(); };
        if (listener)
            pipeline_.onPreview = [this](Snapshot snapshot) { preview(std::move(snapshot)); };
    }

    /// Throws a `UserError`. Returns the worker's failure, unless a pass is to blame for it.
    std::optional<WorkerFailure> run() try {
        using enum WorkerFailure::Kind;
        try {
            runStages();
        } catch (const WorkerFailure& failure) {
            if (failure.activity.pass.empty() || failure.kind == Killed || failure.kind == Cancelled) {
                info_.shortfall = {Shortfall::Kind::RunEndedEarly, failure.sentence()};
                return failure;
            }
            const Outcome::Kind limit =
                failure.kind == OutOfTime ? Outcome::Kind::OutOfTime : Outcome::Kind::OutOfMemory;
            state_.pipeline.request.conversion.stage = kNone;
            pipeline_.addFailure(failure.activity.pass,
                                 {failure.kind == Crashed ? Outcome::Kind::Crashed : limit, failure.what()});
        }
        return std::nullopt;
    } catch (const PastLimit& limit) {
        info_.shortfall = {Shortfall::Kind::RunEndedEarly, limit.what()};
        return std::nullopt;
    }

    [[nodiscard]] const RunInfo& info() const { return info_; }

    /// Throws a `UserError` if there is no stage.
    [[nodiscard]] Inspection result() const try {
        const std::string& reason = info_.shortfall.reason;
        if (state_.inspector.analyses().empty())
            throw UserError(info_.input, reason);
        Inspection result = soFar();
        Trace& trace = result.trace;
        std::vector<std::string>& remarks = trace.info.remarks;
        result.checkpoint = checkpoint_;
        trace.generated = generated_;
        trace.complete = info_.shortfall.kind != Shortfall::Kind::RunEndedEarly;
        if (state_.pipeline.recompiled && trace.complete)
            compareWithLoaded(state_.pipeline.recompiled, result);
        if (!state_.validatorTrouble.empty())
            remarks.push_back(state_.validatorTrouble + ", so it was run again without the validator.");
        if (!trace.complete)
            remarks.insert(remarks.begin(), concat(static_cast<char>(std::toupper(reason.front())), reason.substr(1),
                                                   ". Any stages after ", trace.stages.back().number, " are missing."));
        if (!state_.pipeline.savedResults.empty())
            restoreResults(state_.pipeline.savedResults, trace);
        return result;
    } catch (const FormatError& error) {
        throw UserError(info_.input, concat("this cannot be read as a saved trace: ", error.what()));
    }

private:
    void runStages() {
        const Conversion wanted = state_.pipeline.request.conversion;
        checkConversion(wanted);
        if (state_.pipeline.last == nullptr)
            pipeline_.run();
        if (info_.shortfall.kind == Shortfall::Kind::RunEndedEarly)
            return;
        if (listener_)
            checkpoint_ = std::make_shared<const Checkpoint>(state_);
        if (wanted.wanted() && !state_.pipeline.hasFailed)
            generated_ = runConversion(pipeline_, soFar(), stop_);
    }

    void add(Stage stage) {
        Inspector& inspector = state_.inspector;
        if (stage.isRealResult && fingerprintOf(*stage.snapshot, SourceKeys(*stage.snapshot)).debugInfo ==
                                      inspector.analyses().back()->fingerprint.debugInfo)
            return;
        state_.keptBytes += stage.snapshot ? footprintOf(*stage.snapshot) : 0;
        if (const std::size_t limit = state_.asked.limits.memoryMegabytes; limit > 0 && state_.keptBytes >> 20U > limit)
            throw PastLimit(concat("the stages went past the limit of ", limit, " MB (--memory-limit)"));
        state_.replayDiffers = state_.replayDiffers || stage.isRealResult;
        inspector.add(std::move(stage), !info_.isSaved);
        if (state_.forgetsStages && !info_.isSaved) // Saved findings are tied to their stages at the end.
            inspector.forgetEarlierStages();
        else
            inspector.packEarlierStages(packSnapshot);
        hasNews_ = true;
        // With some calls not followed, a later stage could be blamed for a variable that was merely overlooked.
        if (const std::string limit = inspector.analyses().back()->calls.limitReached(); !limit.empty())
            throw PastLimit(limit);
        reportProgress();
    }

    void preview(Snapshot snapshot) const {
        Inspection unchecked{{.info = info_}};
        addUnchecked(unchecked, {.kind = Stage::Kind::Input,
                                 .pass = std::string(kInputPass),
                                 .snapshot = std::make_shared<const Snapshot>(std::move(snapshot))});
        listener_(std::move(unchecked));
    }

    void reportProgress() {
        if (listener_ && hasNews_ && std::chrono::steady_clock::now() >= nextProgress_) {
            hasNews_ = false;
            listener_(soFar());
            nextProgress_ = std::chrono::steady_clock::now() + kProgressInterval;
        }
    }

    [[nodiscard]] Inspection soFar() const {
        Inspection result = state_.inspector.inspection();
        result.trace.info = info_;
        result.trace.log = state_.pipeline.log;
        remarkOnInput(result);
        if (state_.replayDiffers)
            result.trace.info.remarks.push_back(concat("The replay of ", info_.compiler.name,
                                                       "'s passes does not end exactly as the real "
                                                       "compile does, so the real result is shown as the last stage."));
        return result;
    }

    Checkpoint state_;
    RunInfo& info_;
    const ProgressListener& listener_;
    const std::stop_token& stop_;
    Pipeline pipeline_;
    std::shared_ptr<const Checkpoint> checkpoint_;
    std::optional<GeneratedFile> generated_;
    bool hasNews_ = false;
    std::chrono::steady_clock::time_point nextProgress_;
};

/// Of all that reads a module, the validator is the likeliest to crash, and the rest is useful without it.
bool mayBeValidators(const WorkerFailure& failure) {
    return failure.activity.isReading &&
           (failure.kind == WorkerFailure::Kind::Crashed || failure.kind == WorkerFailure::Kind::OutOfMemory);
}

Checkpoint startOf(const Request& request) {
    return {request, {request, {request.input}}};
}

InspectionResult inspectFrom(Checkpoint start, const Request& request, const std::stop_token& stop,
                             const ProgressListener& listener) {
    RunInfo info;
    try {
        std::optional<Inspection> inspection;
        while (!inspection) {
            Driver driver(start, stop, listener);
            const auto keepInfo = qScopeGuard([&] { info = driver.info(); });
            if (const std::optional<WorkerFailure> failure = driver.run();
                failure && mayBeValidators(*failure) && start.validatorTrouble.empty())
                start.validatorTrouble = failure->sentence();
            else
                inspection = driver.result();
        }
        checkFurther(*inspection, request, stop);
        return std::move(*inspection);
    } catch (UserError& userError) {
        // The compiler's paths lead from its working folder.
        for (Diagnostic& diagnostic : userError.error.diagnostics)
            if (!diagnostic.file.empty())
                diagnostic.file = (std::filesystem::path(request.workingFolder) / diagnostic.file).string();
        return Failure{userError.error, info};
    }
}

} // namespace

InspectionResult inspect(const Request& request, const std::stop_token& stop, const ProgressListener& listener,
                         const Checkpoint* checkpoint) {
    Checkpoint start = checkpoint != nullptr && serves(*checkpoint, request) ? *checkpoint : startOf(request);
    start.pipeline.request.conversion = request.conversion;
    if (start.pipeline.last)
        start.pipeline.request.conversion.stage = kNone;
    return inspectFrom(std::move(start), request, stop, listener);
}

InspectionResult inspectBriefly(const Request& request, const std::stop_token& stop) {
    Checkpoint start = startOf(request);
    const Checking& checking = request.checking;
    start.forgetsStages = checking.depth == Checking::Depth::Static &&
                          (!checking.values || checking.values->path.empty()) && !request.conversion.wanted() &&
                          !request.recompile;
    return inspectFrom(std::move(start), request, stop, {});
}

} // namespace passlens
