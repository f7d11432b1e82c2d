// Runs operations in a child process, so that no compiler, parser or optimiser can crash or hang the caller.
#pragma once

#include "core/worker/messages.h"

#include <functional>
#include <stop_token>

namespace passlens {

/// The worker ended before its operation did. The message is such as "crashed (Segmentation fault)".
struct WorkerFailure : std::runtime_error {
    enum class Kind : std::uint8_t { NotStarted, Cancelled, Crashed, Killed, OutOfTime, OutOfMemory };
    WorkerFailure(Kind how, const std::string& message, Activity last = {"starting"})
        : runtime_error(message), kind(how), activity(std::move(last)) {}

    /// "PassLens's worker crashed (Segmentation fault) while reading the input"
    [[nodiscard]] std::string sentence() const;

    Kind kind;
    Activity activity;
};

/// The program `passlens-worker` beside the running one.
std::string workerPath();

struct WorkerProcess;
class ScratchFolder;

/// While this lives, each `Worker` of its thread leaves its process to the next. Starting one costs more than a small
/// shader does. A process that has failed is never used again.
class WorkerReuse {
public:
    WorkerReuse();
    ~WorkerReuse();
    WorkerReuse(const WorkerReuse&) = delete;
    WorkerReuse& operator=(const WorkerReuse&) = delete;

private:
    friend class Worker;
    std::unique_ptr<WorkerProcess> idle_;
};

/// For one thread. The process starts when it is first needed, and nothing that it starts outlives this or the thread's
/// `WorkerReuse`.
class Worker {
public:
    explicit Worker(WorkerOptions initial, std::stop_token stop = {});
    ~Worker();
    Worker(const Worker&) = delete;
    Worker& operator=(const Worker&) = delete;

    WorkerOptions options;
    std::function<void(WorkerEvent&)> onEvent = [](const WorkerEvent&) {};
    std::function<void()> whileWaiting = [] {}; ///< Is called many times a second.

    /// Blocks. Throws a `WorkerFailure`, or the `UserError` or `FormatError` that the operation threw.
    template <typename Operation>
    Operation::Result run(Operation operation) {
        return std::get<typename Operation::Result>(call(std::move(operation)));
    }

private:
    std::unique_ptr<WorkerProcess> takeProcess();
    Reply call(WorkerOperation operation);
    /// Until one that ends the operation.
    Message receive(WorkerProcess& process) const;

    std::stop_token stop_;
    std::unique_ptr<const ScratchFolder> scratch_;
    std::unique_ptr<WorkerProcess> process_;
};

} // namespace passlens
