// The panels of an open trace, laid out, with the commands that act on whichever has the focus.
#pragma once

#include "widgets/window/task_layouts.h"

#include <QWidget>

class QLabel;
class QLineEdit;

namespace passlens {
struct InputError;
}

namespace passlens::ui {

class DebugPanel;
class ExplanationPanel;
class FindingPanel;
class ListingPanel;
class LogPanel;
class PassPanel;
class SourcePanel;
class Workspace;

class PanelArea : public QWidget {
    Q_OBJECT

public:
    explicit PanelArea(Workspace& workspace);

    PassPanel* const passes;
    SourcePanel* const source;
    ListingPanel* const listing;
    FindingPanel* const findings;
    ExplanationPanel* const explanation;
    DebugPanel* const debugger;

    [[nodiscard]] TaskLayouts& layouts() const { return *layouts_; }
    /// One for each panel that the user may open and close.
    [[nodiscard]] QList<QAction*> panelSwitches() const;

    void setCodeFont(const QFont& font);
    void showCompileErrors(const InputError& error);
    void showChanges();
    void startFind();
    void findNext(bool forwards);
    void askForLine();
    void copy() const;
    void selectNextFinding(bool forwards);
    void selectNextChange(bool forwards);

private:
    QWidget* makeFindBar();
    Docks makeDocks();

    Workspace& workspace_;
    QMainWindow* area_;
    LogPanel* log_;
    Docks docks_;
    TaskLayouts* layouts_;
    QLineEdit* findText_;
    QLabel* findStatus_;
    QWidget* findBar_;
    bool findInListing_ = false;
    bool showsErrors_ = false;
};

} // namespace passlens::ui
