#include "tests/benchmark/process_cost.h"

#include <QDir>
#include <QElapsedTimer>
#include <QProcess>

#include <sys/resource.h>

namespace passlens::benchmark {
namespace {

constexpr int kSampleMilliseconds = 10;
constexpr int kSettlingMilliseconds = 1500;

QByteArray readProcessFile(const QString& path) {
    QFile file("/proc/" + path);
    return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
}

double residentMegabytes(const QString& process, int& processes) {
    const QByteArray status = readProcessFile(process + "/status");
    double megabytes = status.mid(status.indexOf("VmRSS:")).simplified().split(' ').value(1).toDouble() / 1024;
    ++processes;
    for (const QString& thread : QDir("/proc/" + process + "/task").entryList(QDir::Dirs | QDir::NoDotAndDotDot))
        for (const QByteArray& child : readProcessFile(process + "/task/" + thread + "/children").split(' '))
            megabytes += child.isEmpty() ? 0 : residentMegabytes(QString::fromLatin1(child), processes);
    return megabytes;
}

double cpuSecondsOfChildren() {
    rusage usage{};
    getrusage(RUSAGE_CHILDREN, &usage);
    return static_cast<double>(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           (static_cast<double>(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6);
}

} // namespace

Cost measure(const QStringList& command, bool stays) {
    QProcess process;
    process.setStandardOutputFile(QProcess::nullDevice());
    process.setStandardErrorFile(QProcess::nullDevice());
    Cost cost{.cpuSeconds = -cpuSecondsOfChildren()};
    QElapsedTimer clock;
    clock.start();
    process.start(command.front(), command.mid(1));
    for (qint64 lastBusy = 0;
         process.state() != QProcess::NotRunning && !process.waitForFinished(kSampleMilliseconds);) {
        int processes = 0;
        cost.megabytes = std::max(cost.megabytes, residentMegabytes(QString::number(process.processId()), processes));
        lastBusy = processes > 1 ? clock.elapsed() : lastBusy;
        if (stays && clock.elapsed() > lastBusy + kSettlingMilliseconds)
            process.kill();
    }
    if (process.error() == QProcess::FailedToStart || (process.exitCode() != 0 && !stays))
        throw std::runtime_error(command.front().toStdString() + " failed");
    cost.seconds = static_cast<double>(clock.nsecsElapsed()) / 1e9;
    cost.cpuSeconds += cpuSecondsOfChildren();
    return cost;
}

Cost medianOf(std::vector<Cost> costs) {
    Cost median{.megabytes = std::ranges::max(costs, {}, &Cost::megabytes).megabytes};
    for (const auto member : {&Cost::seconds, &Cost::cpuSeconds}) {
        std::ranges::sort(costs, {}, member);
        median.*member = costs[costs.size() / 2].*member;
    }
    return median;
}

} // namespace passlens::benchmark
