// The panels of an open trace, laid out, with the commands that act on whichever has the focus.
#pragma once

#include <QWidget>

class QLabel;
class QLineEdit;
class QStackedWidget;
class QTabWidget;

namespace passlens {
struct InputError;
}

namespace passlens::ui {

class DebugPanel;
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
    DebugPanel* const debugger;

    void setCodeFont(const QFont& font);
    void showCompileErrors(const InputError& error);
    void showChanges();
    /// In place of the instructions.
    void showDebugger(bool on);
    void startFind();
    void findNext(bool forwards);
    void askForLine();
    void copy();
    void selectNextFinding(bool forwards);

private:
    QWidget* makeFindBar();
    void makeBottomTabs();

    Workspace& workspace_;
    QStackedWidget* codePages_;
    LogPanel* log_;
    QWidget* changes_;
    QTabWidget* tabs_;
    QLineEdit* findText_;
    QLabel* findStatus_;
    QWidget* findBar_;
    bool findInListing_ = false;
    bool showsErrors_ = false;
};

} // namespace passlens::ui
