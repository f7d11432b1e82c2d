#include "tests/benchmark/window_cost.h"

#include "widgets/window/main_window.h"

#include <QAction>
#include <QApplication>
#include <QElapsedTimer>
#include <QScrollBar>
#include <QTableView>

#include <iostream>
#include <random>

namespace passlens::benchmark {
namespace {

double millisecondsOn(const QElapsedTimer& clock) {
    return static_cast<double>(clock.nsecsElapsed()) / 1e6;
}

void settle() {
    for (int round = 0; round < 2; ++round)
        QApplication::processEvents(); // Layout asks for painting, which comes in the next round.
}

class ShownWindow {
public:
    explicit ShownWindow(const Request& request) {
        window.showNormal();
        window.resize(1366, 768);
        settle();
        QObject::connect(&window.workspace(), &ui::Workspace::pairChanged, &window,
                         [this] { arrived = arrived == 0 ? millisecondsOn(clock) : arrived; });
        clock.start();
        window.open(request);
        while (!window.workspace().isOpen() && window.isBusy())
            QApplication::processEvents(QEventLoop::WaitForMoreEvents);
        if (!window.workspace().isOpen())
            throw std::runtime_error(request.input + " did not open");
        settle();
        painted = millisecondsOn(clock);
    }

    ui::MainWindow window;
    QElapsedTimer clock;
    double arrived = 0;
    double painted = 0;
};

void timeEach(const char* what, Index total, const std::function<void(Index)>& act) {
    std::vector<double> times;
    for (Index index = 0; index < total; ++index) {
        QElapsedTimer clock;
        clock.start();
        act(index);
        settle();
        times.push_back(millisecondsOn(clock));
    }
    std::ranges::sort(times);
    if (!times.empty())
        std::cout << "  " << what << ": median " << times[times.size() / 2] << " ms, longest " << times.back()
                  << " ms\n";
}

} // namespace

double secondsToFirstScreen(const Request& request) {
    return ShownWindow(request).painted / 1000;
}

void measureWindow(const Request& request) {
    constexpr Index kTrials = 50;
    ShownWindow shown(request);
    while (shown.window.isBusy())
        QApplication::processEvents(QEventLoop::WaitForMoreEvents);
    std::cout << "  window: first screen " << shown.painted - shown.arrived << " ms after stage 0; all stages after "
              << millisecondsOn(shown.clock) << " ms\n";
    shown.window.findChild<QAction*>("Compare instructions")->trigger();
    settle();
    if (!shown.window.findChild<QTableView*>("After")->isVisible())
        throw std::runtime_error("the instructions are not shown");

    ui::Workspace& workspace = shown.window.workspace();
    std::vector<Index> changed;
    Index largest = 0;
    std::size_t mostInstructions = 0;
    for (Index stageIndex = 0; stageIndex < count(workspace.trace().stages); ++stageIndex) {
        if (workspace.trace().stages[stageIndex].changed)
            changed.push_back(stageIndex);
        if (const std::size_t size = workspace.trace().snapshotAt(stageIndex)->instructions.size();
            size > mostInstructions) {
            largest = stageIndex;
            mostInstructions = size;
        }
    }
    const auto selectPass = [&](Index at) { workspace.selectStage(changed[at]); };
    timeEach("selecting each changed pass in turn", count(changed), selectPass);
    std::ranges::shuffle(changed, std::mt19937(1)); // A packed stage takes longer to reach from afar.
    timeEach("selecting them in any order", count(changed), selectPass);
    workspace.selectStage(largest);
    settle();
    const Index rows = count(workspace.pair().rows());
    timeEach("selecting an instruction", kTrials, [&](Index at) { workspace.selectRow(rows / kTrials * at); });
    QScrollBar* bar = shown.window.findChild<QTableView*>("After")->verticalScrollBar();
    timeEach("scrolling", kTrials, [&](Index at) { bar->setValue(bar->maximum() / kTrials * at); });
}

} // namespace passlens::benchmark
