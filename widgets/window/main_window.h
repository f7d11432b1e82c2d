// The window: opens requests, and wires the toolbar, the menus and the panels to the workspace.
#pragma once

#include "core/compare/compare.h"
#include "core/explain/answer.h"
#include "widgets/common/workspace.h"
#include "widgets/window/file_watcher.h"
#include "widgets/window/job_runner.h"

#include <QMainWindow>

class QStackedWidget;

namespace passlens::ui {

class Banner;
class BatchDialog;
class PanelArea;
class RequestBar;

class MainWindow : public QMainWindow {
    Q_OBJECT

public:
    /// `defaults` holds the options from the command line. They apply to every file that is opened.
    explicit MainWindow(Request defaults = {});
    ~MainWindow() override;

    /// What is open stays open until the new request has its first stage.
    void open(const Request& request);
    void openFile(const QString& path);
    /// Shows the open input's result as Before, and the other configuration's as After.
    void compareWith(const batch::Configuration& configuration);

    [[nodiscard]] Workspace& workspace() { return workspace_; }
    [[nodiscard]] bool isBusy() const { return jobs_.isBusy(); }

protected:
    void closeEvent(QCloseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    void connectJobs();
    void showStages(const std::shared_ptr<const Inspection>& inspection, bool isFirst);
    void showFailure(const Failure& failure);
    void finishJob();
    void reopen(const Request& request);
    void browse();
    void browseFolder();
    void choosePdb();
    void pasteCommand();
    void showKnownFault(const QString& id);
    void chooseSourceFolder();
    /// Shows a `UserError` from `action` in the banner.
    void guarded(const std::function<void()>& action);

    // These are in main_window_menus.cpp.
    QAction* addCommand(QMenu* menu, const QString& text, const QKeySequence& keys, const std::function<void()>& action,
                        bool needsTrace = true);
    /// Returns Reload.
    QAction* makeFileMenuAndToolbar();
    QMenu* makeExportMenu();
    void makeEditAndGoMenus();
    void makeViewMenu();
    void addLayoutChoices(QMenu* menu);
    void makeHelpMenu();
    void setZoom(int zoom);

    // These are in convert_menu.cpp.
    void makeConvertMenu();
    void saveGeneratedFile();

    // These are in tools_menu.cpp.
    void makeToolsMenu();
    void ask(const explain::Question& question);
    BatchDialog* showBatch();
    void findFirstToolchain();

    // These are in debug_menu.cpp.
    void makeDebugMenu(QAction* reload);
    void runDeepChecks(bool asksRenderDoc);

    Workspace workspace_;
    std::shared_ptr<const Inspection> shallow_; ///< The open trace without the findings of the deep checks.
    FileWatcher watcher_;
    Request defaults_;
    Request request_;                   ///< The latest, which the toolbar shows; it may have failed.
    Request shown_;                     ///< The one behind the open trace.
    std::optional<Selection> resumeAt_; ///< Where the user was before a reload.
    bool userNavigated_ = false;
    bool checksDeeplyNext_ = false;
    QList<QAction*> traceActions_;
    Banner* banner_;
    QStackedWidget* pages_;
    PanelArea* panels_;
    RequestBar* toolbar_ = nullptr;
    BatchDialog* batch_ = nullptr;
    JobRunner jobs_; // Last, so that its threads end first.
};

} // namespace passlens::ui
