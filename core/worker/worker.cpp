#include "core/worker/worker.h"

#include "core/support/files.h"
#include "core/support/platform.h"
#include "core/support/scratch_folder.h"

#include <QCoreApplication>
#include <QDeadlineTimer>
#include <QProcess>

namespace passlens {
namespace {

using enum WorkerFailure::Kind;

constexpr int kPollMilliseconds = 20;
/// So that what a library leaks never adds up.
constexpr Index kMostReuses = 100;
/// The worker enforces the limit on the programs that it starts; this one is for the worker itself.
constexpr std::chrono::seconds kGrace{5};

WorkerReuse*& reuseOfThisThread() {
    thread_local WorkerReuse* reuse = nullptr;
    return reuse;
}

WorkerFailure deathOf(QProcess& worker, const Limits& limits, const Activity& activity) {
    const QByteArray lastWords = worker.readAllStandardError();
    if (const qsizetype fatal = lastWords.indexOf("LLVM ERROR: "); fatal >= 0)
        return {Crashed, concat("was aborted by LLVM (", lastWords.mid(fatal).split('\n').front().toStdString(), ')'),
                activity};
    if (lastWords.contains("bad_alloc"))
        return {OutOfMemory, concat("ran out of memory (the limit is ", limits.memoryMegabytes, " MB)"), activity};
    if (worker.exitStatus() == QProcess::NormalExit)
        return {Crashed, concat("ended with status ", worker.exitCode()), activity};
    return {platform::isSentFromOutside(worker.exitCode()) ? Killed : Crashed,
            platform::describeDeath(worker.exitCode()), activity};
}

} // namespace

std::string WorkerFailure::sentence() const {
    return kind == Cancelled ? "cancelled" : concat("PassLens's worker ", what(), " while ", activity.description);
}

std::string workerPath() {
    return QCoreApplication::applicationDirPath().toStdString() + "/passlens-worker";
}

struct WorkerProcess {
    explicit WorkerProcess(const Limits& limits) : memoryMegabytes(limits.memoryMegabytes) {
        platform::confine(child, limits.memoryMegabytes, true);
        child.start(QString::fromStdString(workerPath()), {});
        if (!child.waitForStarted())
            throw WorkerFailure(NotStarted,
                                concat("could not start ", workerPath(), ": ", child.errorString().toStdString()));
        leader = child.processId();
        onInterrupt.emplace([group = leader] { platform::killGroup(group); });
    }
    ~WorkerProcess() {
        platform::killGroup(leader);
        child.kill();
        child.waitForFinished();
    }
    WorkerProcess(const WorkerProcess&) = delete;
    WorkerProcess& operator=(const WorkerProcess&) = delete;

    const std::int32_t memoryMegabytes;
    Index reuses = 0;
    QProcess child;
    std::int64_t leader = 0;
    std::optional<InterruptCleanup> onInterrupt;
};

WorkerReuse::WorkerReuse() {
    reuseOfThisThread() = this;
}

WorkerReuse::~WorkerReuse() {
    reuseOfThisThread() = nullptr;
}

Worker::Worker(WorkerOptions initial, std::stop_token stop) : options(std::move(initial)), stop_(std::move(stop)) {}

Worker::~Worker() {
    if (WorkerReuse* const reuse = reuseOfThisThread(); reuse != nullptr && process_ && process_->reuses < kMostReuses)
        reuse->idle_ = std::move(process_);
}

std::unique_ptr<WorkerProcess> Worker::takeProcess() {
    if (process_)
        return std::move(process_);
    WorkerReuse* const reuse = reuseOfThisThread();
    if (reuse == nullptr || !reuse->idle_ || reuse->idle_->memoryMegabytes != options.limits.memoryMegabytes)
        return std::make_unique<WorkerProcess>(options.limits);
    ++reuse->idle_->reuses;
    return std::move(reuse->idle_);
}

Reply Worker::call(WorkerOperation operation) {
    if (!scratch_)
        scratch_ = std::make_unique<const ScratchFolder>();
    // If anything is thrown in mid-operation, the process goes with it.
    std::unique_ptr<WorkerProcess> process = takeProcess();
    process->child.write(
        QByteArray::fromStdString(encode(WorkerCall{std::move(operation), options, scratch_->path()})));
    Message last = receive(*process);
    process_ = std::move(process);
    if (auto* error = std::get_if<InputError>(&last))
        throw UserError(std::move(*error));
    if (const auto* unreadable = std::get_if<Unreadable>(&last))
        throw FormatError(unreadable->cause);
    return std::get<Reply>(std::move(last));
}

Message Worker::receive(WorkerProcess& process) const {
    const auto patience = std::chrono::seconds(options.limits.secondsPerStep) + kGrace;
    QDeadlineTimer deadline(patience);
    QByteArray buffer;
    Activity activity{"starting"};
    while (!stop_.stop_requested()) {
        const bool isRunning = process.child.state() != QProcess::NotRunning;
        process.child.waitForReadyRead(kPollMilliseconds);
        buffer += process.child.readAllStandardOutput();
        std::string_view unread(buffer.constData(), buffer.size());
        for (std::optional<Message> message; !stop_.stop_requested() && (message = takeMessage(unread));) {
            if (auto* next = std::get_if<Activity>(&*message)) {
                activity = std::move(*next);
            } else if (auto* event = std::get_if<WorkerEvent>(&*message)) {
                if (const auto* read = std::get_if<FileRead>(event))
                    noteRead(read->path);
                onEvent(*event);
            } else {
                return std::move(*message);
            }
            deadline.setRemainingTime(patience);
        }
        buffer.remove(0, buffer.size() - static_cast<qsizetype>(unread.size()));
        whileWaiting();
        if (!isRunning && !stop_.stop_requested())
            throw deathOf(process.child, options.limits, activity);
        if (deadline.hasExpired())
            throw WorkerFailure(OutOfTime,
                                concat("did not finish within ", counted(options.limits.secondsPerStep, "second")),
                                activity);
    }
    throw WorkerFailure(Cancelled, "was cancelled");
}

} // namespace passlens
