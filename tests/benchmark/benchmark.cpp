// passlens-benchmark INPUT... PEER: PassLens beside spirv-opt, opt, spirv-dis or dxc, on the same work.
// An INPUT that is a folder of SPIR-V modules is measured as a batch.
#include "core/driver/driver.h"
#include "core/explain/why.h"
#include "core/support/files.h"
#include "core/support/scratch_folder.h"
#include "tests/benchmark/process_cost.h"
#include "tests/benchmark/window_cost.h"

#include <QApplication>
#include <QDir>
#include <QFileInfo>
#include <QTemporaryDir>

#include <iomanip>
#include <iostream>

namespace {

using namespace passlens;
using namespace passlens::benchmark;

QString ours(const char* program) {
    return QApplication::applicationDirPath() + '/' + program;
}

/// In turns, so that a busy moment of the machine falls on all alike.
std::vector<Cost> race(const std::vector<std::function<Cost()>>& runners) {
    constexpr int kRuns = 5;
    std::vector<std::vector<Cost>> costs(runners.size());
    for (int run = 0; run < (qEnvironmentVariableIsEmpty("PASSLENS_QUICK") ? kRuns : 1); ++run)
        for (std::size_t runner = 0; runner < runners.size(); ++runner)
            costs[runner].push_back(runners[runner]());
    std::vector<Cost> medians;
    std::ranges::transform(costs, std::back_inserter(medians), medianOf);
    return medians;
}

std::function<Cost()> running(const QStringList& command) {
    return [command] { return measure(command); };
}

void measureModule(const QString& input, const QStringList& peer) {
    const Request request{.input = input.toStdString()};
    const std::vector<Cost> costs = race({running(peer), [&] { return Cost{secondsToFirstScreen(request)}; },
                                          running({ours("passlens-cli"), "report", input})});
    std::cout << "  peer " << costs[0].seconds << " s; on screen " << costs[1].seconds << " s, ratio "
              << costs[1].seconds / costs[0].seconds << "; full report " << costs[2].seconds << " s\n";
    measureWindow(request);
}

/// `why` is asked about a variable that a repair cannot bring back, so that it has to search.
void measureRemedies(Request request, const QStringList& options, const QString& output, double reportSeconds) {
    request.conversion.repair = true;
    const InspectionResult result = inspect(request);
    const Edits& edits = std::get<Inspection>(result).trace.stages.back().edits;
    const Cost repair = race({running(QStringList{ours("passlens-cli"), "repair", "-o", output} + options)}).front();
    std::cout << "  repair " << repair.seconds / reportSeconds << " times the report";
    for (const Edit& edit : edits) {
        const explain::Question question{edit.file, edit.line + 1, edit.variable};
        request.conversion = {};
        if (edit.kind != Edit::Kind::NotRestored ||
            !std::ranges::any_of(explain::answer(request, question).remedies, [](const explain::Remedy& each) {
                return each.kind != explain::Remedy::Kind::Repair;
            }))
            continue;
        const Cost why = race({running(QStringList{ours("passlens-cli"), "why", "--line",
                                                   QString::fromStdString(concat(edit.file, ':', question.line)),
                                                   "--variable", QString::fromStdString(edit.variable)} +
                                       options)})
                             .front();
        std::cout << "; why " << edit.variable << " at line " << question.line << ", with its search, "
                  << why.seconds / reportSeconds << " times";
        break;
    }
    std::cout << '\n';
}

void measurePipeline(const QString& input, const QString& peer) {
    const Request request{.input = input.toStdString(), .passes = "optimize", .dxc = std::string(kNoDxc)};
    const QTemporaryDir scratch;
    const QString module = scratch.filePath("input");
    double changedMegabytes = 0;
    bool isSpirv = false;
    {
        const Trace trace = std::get<Inspection>(inspect(request)).trace;
        for (Index stageIndex = 0; stageIndex < count(trace.stages); ++stageIndex)
            if (trace.stages[stageIndex].changed)
                changedMegabytes +=
                    static_cast<double>(trace.snapshotAt(stageIndex)->module.listing.size()) / (1 << 20);
        const Module& first = trace.stages.front().snapshot->module;
        isSpirv = !first.binary.empty();
        writeScratchFile(module.toStdString(), first.bytes()); // The peer is given this, in today's form.
    }
    const QStringList silent =
        QStringList{peer, module, "-o", scratch.filePath("output")} +
        (isSpirv ? QStringList{"--skip-validation", "--legalize-hlsl", "-O"} : QStringList{"-passes=default<O2>"});
    const QStringList options{"--dxc", "none", "--passes", "optimize", input};
    const QStringList report = QStringList{ours("passlens-cli"), "report"} + options;
    const std::vector<Cost> costs =
        race({running(silent +
                      (isSpirv ? QStringList{"--print-all"} : QStringList{"-print-changed", "-print-module-scope"})),
              running(report), running(silent)});
    // The built-in optimiser has a quicker allocator than the peer, which must not count as a saving of ours.
    const Cost optimiser = isSpirv ? race({running({ours("passlens-optimiser"), "--legalize-hlsl", "-O", module, "-o",
                                                    scratch.filePath("output")})})
                                         .front()
                                   : costs[2];
    std::cout << "  peer, printing nothing " << costs[2].seconds << " s, " << costs[2].megabytes << " MB; printing all "
              << costs[0].seconds << " s\n  report " << costs[1].seconds << " s, " << costs[1].megabytes
              << " MB, ratio " << costs[1].seconds / costs[2].seconds << "; CPU beyond the optimiser's "
              << costs[1].cpuSeconds - optimiser.cpuSeconds << " s\n";
    if (!qEnvironmentVariableIsEmpty("PASSLENS_REPORT_ONLY"))
        return;
    const Cost deep = race({running(report + QStringList{"--deep"})}).front();
    std::cout << "  --deep " << deep.seconds / costs[1].seconds << " times the report\n"
              << "  changed stages " << changedMegabytes << " MB; for each MB, beyond the optimiser's: "
              << (costs[1].cpuSeconds - optimiser.cpuSeconds) * 1000 / changedMegabytes << " ms of CPU, "
              << (costs[1].megabytes - optimiser.megabytes) / changedMegabytes << " MB\n"
              << "  window, worker and optimiser: " << measure(QStringList{ours("passlens")} + options, true).megabytes
              << " MB\n";
    if (isSpirv)
        measureRemedies(request, options, scratch.filePath("repaired"), costs[1].seconds);
    measureWindow(request);
}

void measureBatch(const QString& folder, const QString& peer) {
    const QTemporaryDir scratch;
    const QFileInfoList modules = QDir(folder).entryInfoList({"*.spv"});
    const auto optimiseEach = [&] {
        Cost sum;
        for (const QFileInfo& module : modules)
            sum.cpuSeconds += measure({peer, module.filePath(), "-o", scratch.filePath("output"), "--skip-validation",
                                       "-O", "--print-all"})
                                  .cpuSeconds;
        return sum;
    };
    const std::vector<Cost> costs =
        race({optimiseEach, running({ours("passlens-cli"), "report", folder, "--passes", "optimize"})});
    std::cout << "  " << modules.size() << " modules, in CPU time: peer, printing all " << costs[0].cpuSeconds
              << " s; report " << costs[1].cpuSeconds << " s, ratio " << costs[1].cpuSeconds / costs[0].cpuSeconds
              << '\n';
}

} // namespace

int main(int argc, char** argv) try {
    if (argc < 3)
        throw std::runtime_error("usage: passlens-benchmark INPUT... PEER");
    const QTemporaryDir settings;
    qputenv("XDG_CONFIG_HOME", settings.path().toUtf8());
    if (qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM"))
        qputenv("QT_QPA_PLATFORM", "offscreen");
    const QApplication application(argc, argv);
    QStringList inputs = QApplication::arguments().mid(1);
    const QString peer = inputs.takeLast();
    std::cout << std::fixed << std::setprecision(2) << std::unitbuf;
    for (const QString& input : inputs) {
        std::cout << input.toStdString() << '\n';
        if (QFileInfo(input).isDir())
            measureBatch(input, peer);
        else if (QFileInfo(peer).fileName().startsWith("dxc"))
            measureModule(input, {peer, "-dumpbin", input});
        else if (QFileInfo(peer).fileName().startsWith("spirv-dis"))
            measureModule(input, {peer, input});
        else
            measurePipeline(input, peer);
    }
    return 0;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
