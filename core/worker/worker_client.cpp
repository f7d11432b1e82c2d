#include "core/worker/worker_client.h"

#include "core/support/files.h"
#include "core/support/platform.h"
#include "core/support/scratch_folder.h"

#include <QCoreApplication>
#include <QDeadlineTimer>
#include <QProcess>

namespace passlens {
namespace {

constexpr int kPollMilliseconds = 20;
/// The worker enforces the limit on the programs that it starts; this one is for the worker itself.
constexpr std::chrono::seconds kGrace{5};

GeneratedFile generatedFileOf(const Job& job) {
    std::optional<GeneratedFile> generated;
    const auto receive = [&generated](Message message) {
        if (auto* made = std::get_if<GeneratedFile>(&message))
            generated = std::move(*made);
        else if (const auto* error = std::get_if<InputError>(&message))
            throw UserError(*error);
    };
    if (const std::optional<WorkerFailure> failure = runWorker(job, {}, receive, [] {}))
        throw UserError(job.request.input, "the worker " + failure->description);
    if (!generated)
        throw UserError(job.request.input, "this is not source");
    return std::move(*generated);
}

} // namespace

std::string workerPath() {
    return QCoreApplication::applicationDirPath().toStdString() + "/passlens-worker";
}

std::optional<WorkerFailure> runWorker(Job job, const std::stop_token& stop,
                                       const std::function<void(Message)>& receive, const std::function<void()>& poll) {
    using enum WorkerFailure::Kind;
    const Request& request = job.request;
    if (request.input == kStandardInput)
        job.standardInput = readBytes(request.input);
    const ScratchFolder scratch;
    QProcess worker;
    platform::confine(worker, request.limits.memoryMegabytes, true);
    worker.start(QString::fromStdString(workerPath()), {});
    if (!worker.waitForStarted())
        return {{NotStarted, concat("could not start ", workerPath(), ": ", worker.errorString().toStdString())}};
    const auto endAll = [leader = worker.processId()] { platform::killGroup(leader); };
    const InterruptCleanup onInterrupt(endAll);
    const auto cleanUp = qScopeGuard([&] {
        endAll();
        worker.kill();
        worker.waitForFinished();
    });
    job.scratchFolder = scratch.path();
    worker.write(QByteArray::fromStdString(encode(job)));
    worker.closeWriteChannel();

    const auto patience = std::chrono::seconds(request.limits.secondsPerStep) + kGrace;
    QDeadlineTimer deadline(patience);
    QByteArray buffer;
    while (!stop.stop_requested()) {
        const bool running = worker.state() != QProcess::NotRunning;
        worker.waitForReadyRead(kPollMilliseconds);
        buffer += worker.readAllStandardOutput();
        std::string_view unread(buffer.constData(), buffer.size());
        while (std::optional<Message> message = takeMessage(unread)) {
            if (std::holds_alternative<Finished>(*message) || stop.stop_requested())
                return std::nullopt;
            if (const auto* read = std::get_if<FileRead>(&*message))
                noteRead(read->path);
            receive(std::move(*message));
            deadline.setRemainingTime(patience);
        }
        buffer.remove(0, buffer.size() - static_cast<qsizetype>(unread.size()));
        poll();
        const QByteArray lastWords = running ? QByteArray() : worker.readAllStandardError();
        if (const qsizetype fatal = lastWords.indexOf("LLVM ERROR: "); fatal >= 0)
            return {{Crashed,
                     concat("was aborted by LLVM (", lastWords.mid(fatal).split('\n').front().toStdString(), ')')}};
        if (lastWords.contains("bad_alloc"))
            return {{OutOfMemory, concat("ran out of memory (the limit is ", request.limits.memoryMegabytes, " MB)")}};
        if (!running && worker.exitStatus() == QProcess::NormalExit)
            return {{Crashed, concat("ended with status ", worker.exitCode())}};
        if (!running)
            return {{platform::isSentFromOutside(worker.exitCode()) ? Killed : Crashed,
                     platform::describeDeath(worker.exitCode())}};
        if (deadline.hasExpired())
            return {{OutOfTime, concat("did not finish within ", counted(request.limits.secondsPerStep, "second"))}};
    }
    return std::nullopt;
}

bool holdsOnePipeline(const std::string& folder, std::set<std::string> sourceNames) {
    // The worker refuses modules that contradict each other. Copies, and modules that name no source, prove nothing.
    std::set<std::string> withSource;
    bool isRefused = false;
    const auto receive = [&](const Message& message) {
        isRefused = isRefused || std::holds_alternative<InputError>(message);
        const auto* stage = std::get_if<StageMessage>(&message);
        if (stage == nullptr)
            return;
        for (const SourceFile& file : stage->snapshot.files)
            sourceNames.erase(std::string(fileName(file.path)));
        if (withSource.size() < 2 &&
            (!stage->snapshot.files.empty() || (!withSource.empty() && contains(stage->pass, "strip"))))
            withSource.insert(stage->snapshot.listing);
    };
    return !runWorker({.request = {.input = folder}, .validate = false}, {}, receive, [] {}) && !isRefused &&
           withSource.size() > 1 && sourceNames.empty();
}

GeneratedFile flatten(const Request& request) {
    return generatedFileOf({.request = request, .purpose = Job::Purpose::Flatten});
}

GeneratedFile preprocess(const Request& request) {
    return generatedFileOf({.request = request, .purpose = Job::Purpose::Preprocess});
}

} // namespace passlens
