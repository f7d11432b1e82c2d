// Runs the worker, so that no compiler, parser or optimiser can crash or hang the caller.
#pragma once

#include "core/worker/messages.h"

#include <functional>
#include <set>
#include <stop_token>

namespace passlens {

/// Why the worker ended before its job did.
struct WorkerFailure {
    enum class Kind : std::uint8_t { NotStarted, Crashed, Killed, OutOfTime, OutOfMemory };
    Kind kind = Kind::Crashed;
    std::string description; ///< "crashed (Segmentation fault)"
};

/// The program `passlens-worker` beside the running one.
std::string workerPath();

/// Blocks, calling `receive` for each message but `Finished`, and `poll` many times a second. Returns why the worker
/// ended early, or nothing if it finished or was cancelled. Nothing that the worker started outlives the call.
std::optional<WorkerFailure> runWorker(Job job, const std::stop_token& stop,
                                       const std::function<void(Message)>& receive, const std::function<void()>& poll);

/// Whether the numbered modules in a folder are, beyond doubt, stages of one shader, which has all the source
/// files of these names. Blocks.
bool holdsOnePipeline(const std::string& folder, std::set<std::string> sourceNames);
/// The request's source as one file, with its includes and defines in it. Both block, and throw a `UserError`.
GeneratedFile flatten(const Request& request);
/// What the request's compiler makes of that: no macro, condition, include or comment is left, but `#line` is.
GeneratedFile preprocess(const Request& request);

} // namespace passlens
