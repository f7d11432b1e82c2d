// The Tools menu: comparisons, bug reports and batches.
#include "core/explain/finding_question.h"
#include "core/report/comparison_report.h"
#include "core/support/files.h"
#include "widgets/batch/batch_dialog.h"
#include "widgets/batch/reduce_dialog.h"
#include "widgets/common/text.h"
#include "widgets/findings/explanation_panel.h"
#include "widgets/source/why_dialog.h"
#include "widgets/window/banner.h"
#include "widgets/window/main_window.h"
#include "widgets/window/panel_area.h"
#include "widgets/window/request_bar.h"

#include <QFileDialog>
#include <QMenuBar>

namespace passlens::ui {

void MainWindow::makeToolsMenu() {
    QMenu* menu = menuBar()->addMenu(tr("&Tools"));
    addCommand(menu, tr("Compare with another &file…"), {}, [this] {
        if (const QString path = QFileDialog::getOpenFileName(this, tr("Choose what to compare with")); !path.isEmpty())
            compareWith({path.toStdString(), {}, {}});
    });
    addCommand(menu, tr("Compare its SPIR-V with its &DXIL"), {},
               [this] { compareWith({{}, workspace_.trace().info.target == "dxil" ? "spirv" : "dxil", {}}); });
    QMenu* toolchains = menu->addMenu(tr("Compare with a &toolchain"));
    toolchains->setObjectName("Compare with a toolchain");
    connect(toolchains, &QMenu::aboutToShow, this, [this, toolchains] {
        toolchains->clear();
        for (const Toolchain& each : savedToolchains())
            toolchains
                ->addAction(withoutMnemonics(toQt(each.name)), this, [this, each] { compareWith({{}, {}, each}); })
                ->setEnabled(workspace_.isOpen());
        if (toolchains->isEmpty())
            toolchains->addAction(tr("None yet: name one in the toolbar's Toolchain menu"))->setEnabled(false);
    });
    menu->addSeparator();
    QAction* first =
        addCommand(menu, tr("Find the f&irst toolchain with this finding"), {}, [this] { findFirstToolchain(); });
    QAction* reduce = addCommand(menu, tr("&Cut this finding down to a bug report…"), {"Ctrl+B"}, [this] {
        const Finding& finding = workspace_.trace().findings.at(workspace_.selection().finding);
        Request request = shown_;
        request.checking = {.values = std::make_shared<const stepper::Inputs>(workspace_.debug.checkedInputs),
                            .valuesAreShared = true,
                            .asksRenderDoc = finding.reproduction && !finding.reproduction->seenIn.empty()};
        auto* dialog = new ReduceDialog(request, finding, this);
        connect(dialog, &ReduceDialog::openRequested, this, &MainWindow::openFile);
        dialog->show();
    });
    connect(panels_->explanation, &ExplanationPanel::reduceRequested, reduce, &QAction::trigger);
    connect(panels_->explanation, &ExplanationPanel::whyRequested, this, [this] {
        const Finding& finding = workspace_.trace().findings.at(workspace_.selection().finding);
        if (const std::optional<explain::Question> question = explain::questionAbout(finding, *workspace_.inspection()))
            ask(*question);
    });
    const auto enableForFinding = [=, this] {
        for (QAction* action : {first, reduce})
            action->setEnabled(workspace_.selection().finding != kNone && !workspace_.trace().info.isComparison);
    };
    connect(&workspace_, &Workspace::selectionChanged, this, enableForFinding);
    connect(&workspace_, &Workspace::traceChanged, this, enableForFinding); // More findings end the selection.
    menu->addSeparator();
    addCommand(menu, tr("Report on &many shaders…"), {"Ctrl+M"}, [this] { showBatch(); }, false);
}

void MainWindow::ask(const explain::Question& question) {
    Request request = shown_;
    request.checking = {.values = std::make_shared<const stepper::Inputs>(workspace_.debug.inputs)};
    auto* dialog = new WhyDialog(request, question, this);
    connect(dialog, &WhyDialog::stageChosen, this, [this, question](Index number) {
        workspace_.selectStage(std::max(workspace_.trace().indexOfStage(number), 0));
        workspace_.selectSourceLine(question.file, question.line);
    });
    connect(dialog, &WhyDialog::requestChosen, this, [this](Request chosen) {
        chosen.checking = shown_.checking;
        open(chosen);
    });
    dialog->show();
}

BatchDialog* MainWindow::showBatch() {
    if (batch_ == nullptr || !batch_->isVisible()) {
        delete batch_;
        Request common = defaults_;
        copyPrograms(request_, common);
        batch_ = new BatchDialog(common, this);
        connect(batch_, &BatchDialog::shaderChosen, this, [this](const Request& request) {
            open(request);
            activateWindow();
        });
    }
    batch_->show();
    return batch_;
}

void MainWindow::compareWith(const batch::Configuration& configuration) {
    request_ = shown_;
    resumeAt_.reset();
    banner_->showError({});
    toolbar_->setBusy(true);
    jobs_.startWork(
        [request = shown_, configuration](const std::stop_token& stop) {
            return asInspection(batch::compareSides(request, {{}, configuration}, stop));
        },
        true);
}

void MainWindow::findFirstToolchain() {
    if (isBusy())
        return;
    std::vector<batch::Configuration> configurations;
    for (const Toolchain& each : savedToolchains())
        configurations.push_back({{}, {}, each});
    if (configurations.size() < 2) {
        banner_->showError(tr("Name at least two toolchains first, oldest first, in the toolbar's Toolchain menu."));
        return;
    }
    toolbar_->setBusy(true);
    const std::string check = workspace_.trace().findings.at(workspace_.selection().finding).check;
    Request request = shown_;
    request.checking.depth = depthFor(check);
    jobs_.startWork(
        [request, configurations, inspection = workspace_.inspection(), check](const std::stop_token& stop) {
            Inspection answered = *inspection;
            answered.trace.info.remarks.push_back(
                describeFirstWith(batch::compareSides(request, configurations, stop).comparison, check));
            return answered;
        },
        false);
}

} // namespace passlens::ui
