// Where the panels stand for each task. The user's changes to a layout are remembered.
#pragma once

#include <QObject>

#include <array>

class QDockWidget;
class QMainWindow;

namespace passlens::ui {

enum class Task : std::uint8_t { Understand, Compare, Step };

struct Docks {
    QDockWidget* passes;
    QDockWidget* source;
    QDockWidget* explanation;
    QDockWidget* listing;
    QDockWidget* debugger;
    QDockWidget* variables;
    QDockWidget* chain;
    QDockWidget* scopes;
    QDockWidget* findings;
    QDockWidget* history;
    QDockWidget* log;
    QDockWidget* changes;

    [[nodiscard]] auto all() const {
        return std::array{passes, source, explanation, listing, debugger, variables,
                          chain,  scopes, findings,    history, log,      changes};
    }
};

class TaskLayouts : public QObject {
    Q_OBJECT

public:
    TaskLayouts(QMainWindow& area, const Docks& docks);

    [[nodiscard]] Task task() const { return task_; }
    void choose(Task task);
    /// Goes back to the task before, or to the first.
    void leave(Task task);
    /// Brings a panel to the front, and opens it if it is closed.
    void reveal(QDockWidget* dock);
    /// Forgets the user's changes to the current layout.
    void reset();
    void save() const;

Q_SIGNALS:
    void taskChanged(passlens::ui::Task task);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void apply();
    void arrangeDefault();
    void sizeDefault();

    QMainWindow& area_;
    Docks docks_;
    Task task_;
    Task earlier_ = Task::Understand;
    bool isArranged_ = false; // Sizes mean nothing until the area has been shown.
    bool isApplying_ = false;
    bool isCustom_ = false; // Until the user changes a layout, its sizes follow the window's.
    QDockWidget* awaited_ = nullptr;
};

} // namespace passlens::ui
