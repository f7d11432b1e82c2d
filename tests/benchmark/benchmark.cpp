// passlens-benchmark SHADER SPIRV-OPT: the full report and the window, beside `spirv-opt --print-all`.
#include "core/pipeline/files.h"
#include "widgets/window/main_window.h"

#include <QApplication>
#include <QElapsedTimer>
#include <QFile>
#include <QProcess>
#include <QTemporaryDir>
#include <QTimer>

#include <iomanip>
#include <iostream>

namespace {

using namespace passlens;

constexpr int kRuns = 5;
constexpr int kSampleMilliseconds = 20;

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

void compareWithOptimiser(const Request& request, const QString& spirvOpt) {
    Request frontEndOnly = request;
    frontEndOnly.passes = "none";
    const QTemporaryDir scratch;
    const QString module = scratch.filePath("input.spv");
    writeFile(module.toStdString(), std::get<Inspection>(inspect(frontEndOnly)).trace.stages[0].snapshot->binary);
    std::vector<Cost> peer;
    std::vector<Cost> ours;
    for (int run = 0; run < kRuns; ++run) {
        peer.push_back(measure(spirvOpt, {"--skip-validation", "--legalize-hlsl", "-O", "--print-all", module, "-o",
                                          scratch.filePath("output.spv")}));
        ours.push_back(measure(QApplication::applicationDirPath() + "/passlens-cli",
                               {"report", "--dxc", "none", QString::fromStdString(request.input)}));
    }
    for (const auto& [name, costs] : {std::pair("spirv-opt --print-all", &peer), {"passlens-cli report  ", &ours}}) {
        std::ranges::sort(*costs, {}, &Cost::seconds);
        std::cout << name << "  median " << (*costs)[kRuns / 2].seconds << " s (" << costs->front().seconds << " to "
                  << costs->back().seconds << "), peak " << std::ranges::max(*costs, {}, &Cost::megabytes).megabytes
                  << " MB\n";
    }
    std::cout << "ratio                  " << ours[kRuns / 2].seconds / peer[kRuns / 2].seconds << '\n';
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
        throw std::runtime_error("usage: passlens-benchmark SHADER SPIRV-OPT");
    const QTemporaryDir settings;
    qputenv("XDG_CONFIG_HOME", settings.path().toUtf8());
    if (qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM"))
        qputenv("QT_QPA_PLATFORM", "offscreen");
    const QApplication application(argc, argv);
    const Request request{.input = argv[1], .dxc = std::string(kNoDxc)};
    std::cout << std::fixed << std::setprecision(2);
    compareWithOptimiser(request, argv[2]);
    measureWindow(request);
    return 0;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
