#include "core/support/child_process.h"

#include "core/support/platform.h"

#include <QDeadlineTimer>
#include <QProcess>

namespace passlens {
namespace {

constexpr std::size_t kMostOutputBytes = std::size_t{4} << 20U;
constexpr qsizetype kTailBytes = 1024;

} // namespace

Outcome runProgram(const std::string& program, const std::vector<std::string>& arguments, const Limits& limits,
                   const OutputListener& listener) {
    using enum Outcome::Kind;
    QStringList words;
    for (const std::string& argument : arguments)
        words << QString::fromStdString(argument);
    QProcess process;
    platform::confine(process, limits.memoryMegabytes, false);
    process.setProcessChannelMode(QProcess::MergedChannels);
    process.setStandardInputFile(QProcess::nullDevice());
    process.start(QString::fromStdString(program), words);
    if (!process.waitForStarted())
        return {NotStarted, "could not be started: " + process.errorString().toStdString(), {}};

    const std::chrono::seconds patience(limits.secondsPerStep);
    QDeadlineTimer deadline(patience);
    std::string output;
    QByteArray tail;
    for (bool running = true; running;) {
        running = process.state() != QProcess::NotRunning;
        process.waitForReadyRead(static_cast<int>(deadline.remainingTime()));
        const QByteArray chunk = process.readAll();
        tail = (tail + chunk.right(kTailBytes)).right(kTailBytes);
        if (!listener && output.size() < kMostOutputBytes)
            output.append(chunk.constData(), chunk.size());
        if (listener && listener({chunk.constData(), static_cast<std::size_t>(chunk.size())}))
            deadline.setRemainingTime(patience);
        if (running && deadline.hasExpired()) {
            process.kill();
            process.waitForFinished();
            return {OutOfTime, concat("did not finish within ", counted(limits.secondsPerStep, "second")), output};
        }
    }
    if (process.exitStatus() == QProcess::NormalExit && process.exitCode() == 0)
        return {Succeeded, {}, output};
    if (tail.contains("bad_alloc"))
        return {OutOfMemory, concat("ran out of memory (the limit is ", limits.memoryMegabytes, " MB)"), output};
    // A wrapper script reports a signal as 128 plus its number.
    constexpr int kSignalBase = 128;
    constexpr int kSignals = 32;
    const bool signalled = process.exitCode() > kSignalBase && process.exitCode() < kSignalBase + kSignals;
    if (const int signal = process.exitCode() - (signalled ? kSignalBase : 0);
        process.exitStatus() == QProcess::CrashExit || signalled)
        return {platform::isSentFromOutside(signal) ? Killed : Crashed, platform::describeDeath(signal), output};
    return {Failed, concat("failed (exit status ", process.exitCode(), ')'), output};
}

} // namespace passlens
