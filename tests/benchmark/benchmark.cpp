// passlens-benchmark INPUT PEER: the full report and the window, beside spirv-opt, dxc or LLVM's opt.
#include "core/pipeline/files.h"
#include "widgets/window/main_window.h"

#include <QApplication>
#include <QElapsedTimer>
#include <QFileInfo>
#include <QProcess>
#include <QTemporaryDir>
#include <QTimer>

#include <iomanip>
#include <iostream>

namespace {

using namespace passlens;

constexpr int kRuns = 5;
constexpr int kSampleMilliseconds = 10;

QByteArray readProcessFile(const QString& path) {
    QFile file("/proc/" + path);
    return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
}

/// The sum of the peaks of a process and all below it, which is at least their joint peak.
double peakMegabytes(const QString& process) {
    const QByteArray status = readProcessFile(process + "/status");
    double megabytes = status.mid(status.indexOf("VmHWM:")).simplified().split(' ').value(1).toDouble() / 1024;
    for (const QByteArray& child : readProcessFile(process + "/task/" + process + "/children").split(' '))
        megabytes += child.isEmpty() ? 0 : peakMegabytes(QString::fromLatin1(child));
    return megabytes;
}

struct Cost {
    double seconds = 0;
    double megabytes = 0;
};

Cost measure(const QString& program, const QStringList& arguments) {
    QProcess process;
    process.setStandardOutputFile(QProcess::nullDevice());
    process.setStandardErrorFile(QProcess::nullDevice());
    QElapsedTimer clock;
    clock.start();
    process.start(program, arguments);
    Cost cost;
    while (process.state() != QProcess::NotRunning && !process.waitForFinished(kSampleMilliseconds))
        cost.megabytes = std::max(cost.megabytes, peakMegabytes(QString::number(process.processId())));
    if (process.error() == QProcess::FailedToStart || process.exitCode() != 0)
        throw std::runtime_error(program.toStdString() + " failed");
    cost.seconds = static_cast<double>(clock.elapsed()) / 1000;
    return cost;
}

/// `peer` is a program and its arguments.
void compare(const QStringList& peer, const QStringList& reportArguments) {
    std::vector<Cost> theirs;
    std::vector<Cost> ours;
    std::vector<Cost> deep;
    for (int run = 0; run < kRuns; ++run) {
        theirs.push_back(measure(peer.front(), peer.mid(1)));
        const QString program = QApplication::applicationDirPath() + "/passlens-cli";
        ours.push_back(measure(program, QStringList("report") + reportArguments));
        deep.push_back(measure(program, QStringList{"report", "--deep"} + reportArguments));
    }
    for (const auto& [name, costs] : {std::pair("peer                 ", &theirs),
                                      {"passlens-cli report  ", &ours},
                                      {"with --deep          ", &deep}}) {
        std::ranges::sort(*costs, {}, &Cost::seconds);
        std::cout << name << "  median " << (*costs)[kRuns / 2].seconds << " s (" << costs->front().seconds << " to "
                  << costs->back().seconds << "), peak " << std::ranges::max(*costs, {}, &Cost::megabytes).megabytes
                  << " MB\n";
    }
    std::cout << "ratio                  " << ours[kRuns / 2].seconds / theirs[kRuns / 2].seconds
              << "\ndeep to plain          " << deep[kRuns / 2].seconds / ours[kRuns / 2].seconds << '\n';
}

/// Chooses the peer's arguments by which program it is, and returns the request that does the same work.
Request compareWithPeer(const QString& input, const QString& peer) {
    Request request{.input = input.toStdString(), .passes = "none", .dxc = std::string(kNoDxc)};
    if (QFileInfo(peer).fileName().startsWith("dxc")) {
        compare({peer, "-dumpbin", input}, {input});
        return request;
    }
    // The peer is given stage 0, in today's form.
    const Snapshot first = *std::get<Inspection>(inspect(request)).trace.stages[0].snapshot;
    const QTemporaryDir scratch;
    const QString module = scratch.filePath("input");
    writeFile(module.toStdString(), first.binary.empty() ? first.listing : first.binary);
    const QStringList arguments = first.binary.empty()
                                      ? QStringList{"-passes=default<O2>", "-print-changed", "-print-module-scope"}
                                      : QStringList{"--skip-validation", "--legalize-hlsl", "-O", "--print-all"};
    compare(QStringList{peer, module, "-o", scratch.filePath("output")} + arguments,
            {"--dxc", "none", "--passes", "optimize", input});
    request.passes = "optimize";
    return request;
}

void measureWindow(const Request& request) {
    ui::MainWindow window;
    window.show();
    QElapsedTimer clock;
    clock.start();
    window.open(request);
    qint64 firstStage = 0;
    qint64 longestStall = 0;
    QEventLoop loop;
    QTimer tick;
    QObject::connect(&tick, &QTimer::timeout, [&, last = qint64{0}]() mutable {
        longestStall = std::max(longestStall, clock.elapsed() - std::exchange(last, clock.elapsed()));
        if (firstStage == 0 && window.workspace().isOpen())
            firstStage = clock.elapsed();
        if (!window.isBusy())
            loop.quit();
    });
    tick.start(1);
    loop.exec();
    std::cout << "window                 stage 0 after " << firstStage << " ms, all after " << clock.elapsed()
              << " ms, longest stall " << longestStall << " ms\n";

    std::vector<qint64> times;
    for (Index step = 0; step < count(window.workspace().trace().stages); ++step) {
        clock.restart();
        window.workspace().selectStep(step);
        QApplication::processEvents();
        times.push_back(clock.elapsed());
    }
    std::ranges::sort(times);
    std::cout << "selecting a pass       median " << times[times.size() / 2] << " ms, longest " << times.back()
              << " ms\n";
}

} // namespace

int main(int argc, char** argv) try {
    if (argc != 3)
        throw std::runtime_error("usage: passlens-benchmark INPUT PEER");
    const QTemporaryDir settings;
    qputenv("XDG_CONFIG_HOME", settings.path().toUtf8());
    if (qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM"))
        qputenv("QT_QPA_PLATFORM", "offscreen");
    const QApplication application(argc, argv);
    std::cout << std::fixed << std::setprecision(3);
    measureWindow(compareWithPeer(argv[1], argv[2]));
    return 0;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
