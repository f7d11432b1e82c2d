// Runs the worker, so that no compiler, parser or optimiser can crash or hang the caller.
#pragma once

#include "core/pipeline/messages.h"

#include <functional>
#include <stop_token>

namespace passlens {

/// The program `passlens-worker` beside the running one.
std::string workerPath();

/// Blocks, calling `receive` for each message but `Finished`, and `poll` many times a second. Returns why the worker
/// ended early, or nothing if it finished or was cancelled. Nothing that the worker started outlives the call.
std::optional<std::string> runWorker(Job job, const std::stop_token& stop, const std::function<void(Message)>& receive,
                                     const std::function<void()>& poll);

} // namespace passlens
