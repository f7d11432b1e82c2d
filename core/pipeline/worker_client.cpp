#include "core/pipeline/worker_client.h"

#include "core/pipeline/files.h"
#include "core/pipeline/platform.h"

#include <QCoreApplication>
#include <QDeadlineTimer>
#include <QProcess>
#include <QTemporaryDir>

namespace passlens {
namespace {

constexpr int kPollMilliseconds = 20;
/// The worker enforces the limit on the programs that it starts; this one is for the worker itself.
constexpr std::chrono::seconds kGrace{5};

Product productOf(const Job& job) {
    std::optional<Product> product;
    const auto receive = [&product](Message message) {
        if (auto* made = std::get_if<Product>(&message))
            product = std::move(*made);
        else if (const auto* error = std::get_if<InputError>(&message))
            throw Refusal(*error);
    };
    if (const std::optional<std::string> failure = runWorker(job, {}, receive, [] {}))
        throw Refusal(job.request.input, "the worker " + *failure);
    if (!product)
        throw Refusal(job.request.input, "this is not source");
    return std::move(*product);
}

} // namespace

std::string workerPath() {
    return QCoreApplication::applicationDirPath().toStdString() + "/passlens-worker";
}

std::optional<std::string> runWorker(Job job, const std::stop_token& stop, const std::function<void(Message)>& receive,
                                     const std::function<void()>& poll) {
    const Request& request = job.request;
    const QTemporaryDir scratch;
    if (!scratch.isValid())
        return "could not make a temporary folder: " + scratch.errorString().toStdString();
    QProcess worker;
    platform::confine(worker, request.limits.memoryMegabytes, true);
    worker.start(QString::fromStdString(workerPath()), {});
    if (!worker.waitForStarted())
        return concat("could not start ", workerPath(), ": ", worker.errorString().toStdString());
    const auto cleanUp = qScopeGuard([&worker, leader = worker.processId()] {
        platform::killGroup(leader);
        worker.kill();
        worker.waitForFinished();
    });
    job.scratchFolder = scratch.path().toStdString();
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
            receive(std::move(*message));
            deadline.setRemainingTime(patience);
        }
        buffer.remove(0, buffer.size() - static_cast<qsizetype>(unread.size()));
        poll();
        const QByteArray lastWords = running ? QByteArray() : worker.readAllStandardError();
        if (const qsizetype fatal = lastWords.indexOf("LLVM ERROR: "); fatal >= 0)
            return concat("was aborted by LLVM (", lastWords.mid(fatal).split('\n').front().toStdString(), ')');
        if (lastWords.contains("bad_alloc"))
            return concat("ran out of memory (the limit is ", request.limits.memoryMegabytes, " MB)");
        if (!running)
            return worker.exitStatus() == QProcess::CrashExit
                       ? concat("crashed (", platform::describeSignal(worker.exitCode()), ')')
                       : concat("ended with status ", worker.exitCode());
        if (deadline.hasExpired())
            return concat("did not finish within ", counted(request.limits.secondsPerStep, "second"));
    }
    return std::nullopt;
}

Product flatten(const Request& request) {
    return productOf({.request = request, .purpose = Job::Purpose::Flatten});
}

Product preprocess(const Request& request) {
    return productOf({.request = request, .purpose = Job::Purpose::Preprocess});
}

} // namespace passlens
