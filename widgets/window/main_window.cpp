#include "widgets/window/main_window.h"

#include "core/capture/capture.h"
#include "core/frontends/toolchain.h"
#include "core/support/files.h"
#include "widgets/batch/batch_dialog.h"
#include "widgets/common/text.h"
#include "widgets/findings/explanation_panel.h"
#include "widgets/findings/known_faults_dialog.h"
#include "widgets/passes/pass_panel.h"
#include "widgets/source/source_panel.h"
#include "widgets/window/banner.h"
#include "widgets/window/options_dialog.h"
#include "widgets/window/panel_area.h"
#include "widgets/window/preferences.h"
#include "widgets/window/request_bar.h"
#include "widgets/window/start_page.h"

#include <QAction>
#include <QDragEnterEvent>
#include <QFileDialog>
#include <QMimeData>
#include <QScreen>
#include <QStackedWidget>
#include <QVBoxLayout>

namespace passlens::ui {
namespace {

constexpr QSize kPreferredSize{1600, 960};

QString droppedFile(const QDropEvent& event) {
    return event.mimeData()->urls().value(0).toLocalFile();
}

bool haveSameInput(const Request& one, const Request& other) {
    return one.input == other.input && one.command == other.command;
}

} // namespace

MainWindow::MainWindow(Request defaults)
    : defaults_(std::move(defaults)), request_(defaults_), banner_(new Banner), pages_(new QStackedWidget),
      panels_(new PanelArea(workspace_)) {
    applyTheme(preferences::theme());
    setWindowTitle("PassLens");
    setWindowIcon(QIcon(":/icons/passlens.png"));
    setAcceptDrops(true);
    auto* start = new StartPage;
    pages_->addWidget(start);
    pages_->addWidget(panels_);
    setCentralWidget(new QWidget);
    auto* layout = new QVBoxLayout(centralWidget());
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(banner_);
    layout->addWidget(pages_, 1);

    QAction* const reload = makeFileMenuAndToolbar();
    makeEditAndGoMenus();
    makeViewMenu();
    makeDebugMenu(reload);
    makeConvertMenu();
    makeToolsMenu();
    makeHelpMenu();
    setZoom(preferences::zoom());
    toolbar_->showRequest(request_, {});
    resize(kPreferredSize.boundedTo(screen()->availableSize()));
    if (size() != kPreferredSize)
        setWindowState(Qt::WindowMaximized);
    preferences::restoreLayout(*this);

    connect(start, &StartPage::browseRequested, this, &MainWindow::browse);
    connect(start, &StartPage::commandRequested, this, &MainWindow::pasteCommand);
    connect(start, &StartPage::knownFaultsRequested, this, [this] { showKnownFault({}); });
    connect(panels_->explanation, &ExplanationPanel::knownFaultRequested, this, &MainWindow::showKnownFault);
    connect(start, &StartPage::fileChosen, this, &MainWindow::openFile);
    connect(start, &StartPage::exampleChosen, this,
            [this](const QString& name) { guarded([&] { openFile(unpackExample(name)); }); });
    connectJobs();
}

MainWindow::~MainWindow() {
    delete takeCentralWidget();
} // The panels refer to the workspace, so they go first.

void MainWindow::connectJobs() {
    connect(&jobs_, &JobRunner::stagesArrived, this, &MainWindow::showStages);
    connect(&jobs_, &JobRunner::failed, this, &MainWindow::showFailure);
    connect(&jobs_, &JobRunner::finished, this, &MainWindow::finishJob);
    connect(&watcher_, &FileWatcher::changed, this, [this] { reopen(request_); });
    connect(&workspace_, &Workspace::selectionChanged, this,
            [this] { userNavigated_ = userNavigated_ || !workspace_.debug.isStarting; });
    connect(panels_->source, &SourcePanel::questionAsked, this, &MainWindow::ask);
    connect(panels_->passes, &PassPanel::passToggled, this, [this](const std::string& pass) {
        Request request = haveSameInput(request_, shown_) ? request_ : shown_;
        if (std::erase(request.without, pass) == 0)
            request.without.push_back(pass);
        reopen(request);
    });
    connect(toolbar_, &RequestBar::requestEdited, this, &MainWindow::reopen);
    connect(toolbar_, &RequestBar::failed, banner_, &Banner::showError);
    connect(toolbar_, &RequestBar::cancelRequested, &jobs_, &JobRunner::cancel);
    connect(banner_, &Banner::sourceFolderRequested, this, &MainWindow::chooseSourceFolder);
    connect(banner_, &Banner::pdbRequested, this, &MainWindow::choosePdb);
    connect(banner_, &Banner::passesRequested, this, [this] {
        Request request = shown_;
        request.passes = "optimize";
        open(request);
    });
    connect(banner_, &Banner::recompileRequested, this, [this] {
        Request request = shown_;
        request.recompile = true;
        request.passes.clear();
        open(request);
    });
}

void MainWindow::open(const Request& request) {
    if (request.workingFolder.empty() &&
        (batch::isBatch(request.input) || (request.event == kNone && capture::isCapture(request.input)))) {
        showBatch()->start(toQt(request.input));
        return;
    }
    request_ = request;
    resumeAt_.reset();
    banner_->showError({});
    toolbar_->setBusy(true);
    // The same request again is a reload, since a file has changed.
    const bool isConversion = workspace_.isOpen() && !jobs_.isBusy() && request.conversion != shown_.conversion;
    checksDeeplyNext_ = isConversion && workspace_.trace().runs; // Or a wrong value would seem to be mended.
    jobs_.start(request, isConversion ? workspace_.inspection()->checkpoint : nullptr);
}

void MainWindow::reopen(const Request& request) {
    if (request.input.empty() && request.command.empty()) {
        request_ = defaults_ = request; // Nothing is open yet, so this is a choice for what will be.
        toolbar_->showRequest(request_, {});
        return;
    }
    const std::optional<Selection> place = resumeAt_ || !workspace_.isOpen() ? resumeAt_ : workspace_.selection();
    const bool samePasses = request == shown_;
    open(request);
    if (samePasses)
        resumeAt_ = place;
}

void MainWindow::openFile(const QString& path) {
    Request request = defaults_;
    request.input = path.toStdString();
    copyPrograms(request_, request);
    open(request);
}

void MainWindow::showStages(const std::shared_ptr<const Inspection>& inspection, bool isFirst) {
    const RunInfo& info = inspection->trace.info;
    if (isFirst) {
        if (!haveSameInput(request_, shown_) || request_.event != shown_.event ||
            (request_.event != kNone && request_.profile != shown_.profile)) {
            workspace_.debug.inputs = {};
            workspace_.debug.breakpoints.clear();
        }
        shallow_.reset();
        workspace_.debug.origin = shown_ = request_;
        pages_->setCurrentWidget(panels_);
        setWindowTitle(toQt(fileName(info.input)).replace("[*]", "[*][*]") + " – PassLens");
        if (!request_.input.empty() && request_.workingFolder.empty())
            preferences::addRecentFile(toQt(request_.input));
        for (QAction* action : traceActions_)
            action->setEnabled(true);
        panels_->passes->showLeftOut(shown_.without);
        workspace_.open(inspection);
        userNavigated_ = false;
    } else {
        // A preview that gives way to its stage moves the selection, which is not the user's doing.
        const bool hadNavigated = userNavigated_;
        workspace_.extend(inspection);
        userNavigated_ = hadNavigated;
    }
    if (isFirst || !isBusy()) {
        toolbar_->showRequest(request_, info);
        watcher_.watch(info.dependencies);
    }
    banner_->showTrace(inspection->trace, isBusy());
    if (isBusy() || userNavigated_)
        return;
    // The run is over and the user has not moved: go back to where they were, or to what matters most.
    if (resumeAt_) {
        workspace_.selectStage(std::min(resumeAt_->stageIndex, count(inspection->trace.stages) - 1));
        workspace_.selectSourceLine(resumeAt_->file, resumeAt_->line);
    } else if (inspection->trace.openingFinding != kNone) {
        workspace_.selectFinding(inspection->trace.openingFinding);
    } else if (info.isComparison) {
        workspace_.selectStage(1);
    } else if (inspection->trace.generated) {
        workspace_.selectStage(count(inspection->trace.stages) - 1);
        panels_->showChanges();
    } else if (!inspection->trace.groups.empty() && inspection->trace.groups.front().severity != Severity::Note) {
        workspace_.selectFinding(inspection->trace.groups.front().findings.front());
    }
}

void MainWindow::showFailure(const Failure& failure) {
    banner_->showError(toQt(failure.error.message));
    if (!failure.error.diagnostics.empty()) {
        pages_->setCurrentWidget(panels_);
        panels_->showCompileErrors(failure.error);
    }
    // Other options or an edit may mend source, so the toolbar and the watcher stay with it.
    const bool isWhatIsOpen = workspace_.isOpen() && haveSameInput(request_, shown_);
    RunInfo info = isWhatIsOpen ? workspace_.trace().info : failure.info;
    if (isWhatIsOpen || failure.info.kind == RunInfo::InputKind::Source) {
        info.dependencies.insert(info.dependencies.end(), failure.info.dependencies.begin(),
                                 failure.info.dependencies.end());
        request_.recompile = request_.recompile && shown_.recompile;
        if (isWhatIsOpen)
            std::tie(request_.conversion, request_.without) = std::tie(shown_.conversion, shown_.without);
    } else {
        request_ = workspace_.isOpen() ? shown_ : defaults_;
        info = workspace_.isOpen() ? workspace_.trace().info : RunInfo{};
    }
    toolbar_->showRequest(request_, info);
    watcher_.watch(info.dependencies);
}

void MainWindow::finishJob() {
    toolbar_->setBusy(false);
    if (!workspace_.isOpen())
        return;
    banner_->showTrace(workspace_.trace(), false);
    resumeAt_.reset();
    if (std::exchange(checksDeeplyNext_, false) && workspace_.trace().complete && !workspace_.trace().runs)
        runDeepChecks(false);
}

void MainWindow::browse() {
    const QString path = QFileDialog::getOpenFileName(this, tr("Open a shader, a module, a capture or a pass log"),
                                                      QFileInfo(preferences::recentFiles().value(0)).path());
    if (!path.isEmpty())
        openFile(path);
}

void MainWindow::browseFolder() {
    if (const QString folder =
            QFileDialog::getExistingDirectory(this, tr("Choose a bundle, or a folder of shaders or of stages"));
        !folder.isEmpty())
        openFile(folder);
}

void MainWindow::choosePdb() {
    const QString path =
        QFileDialog::getOpenFileName(this, tr("Choose the shader's PDB"), {}, tr("PDBs (*.pdb *.PDB);;All files (*)"));
    if (path.isEmpty())
        return;
    savePdbFolder(folderOf(path.toStdString())); // The next shader's PDB is probably there too.
    Request request = shown_;
    request.pdbs = {path.toStdString()};
    open(request);
}

void MainWindow::pasteCommand() {
    if (const std::optional<Request> request = askForCommand(request_, this))
        open(*request);
}

void MainWindow::showKnownFault(const QString& id) {
    auto* dialog = new KnownFaultsDialog(this);
    connect(dialog, &KnownFaultsDialog::shaderChosen, this, [this](const KnownFault& fault) {
        Request programs;
        copyPrograms(request_, programs);
        guarded([&] { open(unpackKnownFault(fault, programs)); });
    });
    dialog->choose(id);
    dialog->show();
}

void MainWindow::chooseSourceFolder() {
    const QString folder = QFileDialog::getExistingDirectory(this, tr("Choose the folder that holds the source"));
    if (folder.isEmpty())
        return;
    Request request = shown_;
    request.sourceFolders.push_back(folder.toStdString());
    open(request);
}

void MainWindow::guarded(const std::function<void()>& action) {
    try {
        action();
    } catch (const UserError& userError) {
        banner_->showError(toQt(userError.error.message));
    }
}

void MainWindow::closeEvent(QCloseEvent* event) {
    jobs_.cancel();
    preferences::saveLayout(*this);
    panels_->layouts().save();
    QMainWindow::closeEvent(event);
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
    if (!droppedFile(*event).isEmpty())
        event->acceptProposedAction();
}

void MainWindow::dropEvent(QDropEvent* event) {
    openFile(droppedFile(*event));
}

} // namespace passlens::ui
