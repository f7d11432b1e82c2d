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

/// For one thread. The process starts when it is first needed, and nothing that it starts outlives this.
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
    struct Process;

    Reply call(WorkerOperation operation);
    /// Until one that ends the operation.
    Message receive(Process& process) const;

    std::stop_token stop_;
    std::unique_ptr<Process> process_;
};

} // namespace passlens
