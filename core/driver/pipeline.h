// Composes the worker's operations into the stages of one request. It checks nothing.
#pragma once

#include "core/inputs/source_locator.h"
#include "core/support/files.h"
#include "core/worker/worker.h"

#include <set>

namespace passlens {

/// All that a pipeline has come to so far. A copy can be taken further without running it again.
struct PipelineState {
    Request request; ///< With its input and its command as they turned out.
    RunInfo info;
    std::string log;
    SourceLocator locator;
    SharedSnapshot last;
    Index lastNumber = kNone;
    bool hasFailed = false;
    SharedSnapshot recompiled; ///< The module that a recompile should reproduce.
    std::string savedResults;  ///< What was found when a saved trace was made.
};

class Pipeline {
public:
    enum class Mode : std::uint8_t {
        EveryStage,
        WithoutDebugInfo, ///< The passes are given stage 0 stripped.
        ResultOnly,
    };

    /// A stage whose module is as it was has no snapshot.
    Pipeline(PipelineState& state, const std::stop_token& stop, std::function<void(Stage)> onStage);

    PipelineState& state;
    Worker worker;
    std::function<void(Snapshot)> onPreview;

    // These block, and throw a `UserError` or a `WorkerFailure`.
    /// From the input to the end of its passes.
    void run(Mode mode = Mode::EveryStage);
    GeneratedFile expandSource(ExpandSource::Form form);
    void runPasses(const std::string& passes);
    /// From the source and the arguments that a module embeds, in place of `run`.
    void recompile(SharedSnapshot module);

    /// Adds what the worker cannot know to a module that it has read: source text from disk, and the defines.
    SharedSnapshot complete(Snapshot snapshot);
    /// For a module that is complete.
    void addOwnStage(Stage stage);

    /// The pass is blamed, unless it was killed from outside.
    void addFailure(const std::string& pass, const Outcome& outcome);

private:
    void receive(WorkerEvent& event);
    void add(Stage stage, std::optional<Snapshot> snapshot);
    void begin(Snapshot input);
    void release();
    void conclude(const PassesEnded& ended);

    OpenInput::Result open();
    OpenInput::Result openCapture();
    void runInput(OpenInput::Result opened);
    void runModule(Input input);
    void runLog(Input input);
    void runFolder();
    void runSaved(const Input& input);
    Compilation resolve(CompilerArguments arguments);
    void runSource(CompilerArguments arguments);
    void addRealResult(const Compilation& compilation);

    std::stop_token stop_;
    std::function<void(Stage)> onStage_;
    std::vector<std::string> without_ = state.request.without; // For the first run of passes, which is the user's.
    Mode mode_ = Mode::EveryStage;
    std::optional<Stage> input_; // Held back until the passes start, so that their refusal can still come first.
};

/// The message of an error about this input, without its name.
std::string causeOf(const UserError& error, const std::string& input);
/// Empty unless it ran to its end and no pass failed.
std::optional<RunInfo> runUnchecked(const Request& request, Pipeline::Mode mode, const std::stop_token& stop,
                                    const std::function<void(Stage)>& onStage, bool validates = false);
/// Whether the numbered modules in a folder are, beyond doubt, stages of one shader, which has all the source
/// files of these names. Blocks.
bool holdsOnePipeline(const std::string& folder, std::set<std::string> sourceNames);
/// The request's source as one text, with its includes and defines in it. Blocks, and throws a `UserError`.
GeneratedFile expandSource(const Request& request, ExpandSource::Form form);

} // namespace passlens
