#include "widgets/window/task_layouts.h"

#include "widgets/window/preferences.h"

#include <QAction>
#include <QDockWidget>
#include <QEvent>
#include <QLayout>
#include <QMainWindow>
#include <QScopedValueRollback>
#include <QTabBar>

#include <utility>

namespace passlens::ui {

TaskLayouts::TaskLayouts(QMainWindow& area, const Docks& docks)
    : QObject(&area), area_(area), docks_(docks),
      task_(preferences::comparesInstructions() ? Task::Compare : Task::Understand) {
    area.setDockOptions(QMainWindow::AllowNestedDocks | QMainWindow::AllowTabbedDocks);
    arrangeDefault();
    area.installEventFilter(this);
    const auto noteChange = [this] { isCustom_ = isCustom_ || (isArranged_ && !isApplying_ && area_.isVisible()); };
    for (const QDockWidget* dock : docks_.all()) {
        connect(dock, &QDockWidget::topLevelChanged, this, noteChange);
        connect(dock->toggleViewAction(), &QAction::toggled, this, noteChange);
    }
}

bool TaskLayouts::eventFilter(QObject* /*watched*/, QEvent* event) {
    if (event->type() == QEvent::Show && !std::exchange(isArranged_, true)) {
        apply();
        if (awaited_ != nullptr)
            reveal(awaited_);
    } else if (event->type() == QEvent::MouseButtonPress) {
        isCustom_ = true; // Only the separators are the area's own.
    } else if (event->type() == QEvent::Resize && isArranged_ && !isCustom_) {
        sizeDefault();
    }
    return false;
}

void TaskLayouts::choose(Task task) {
    if (task != task_) {
        save();
        earlier_ = std::exchange(task_, task);
        apply();
    }
    Q_EMIT taskChanged(task_);
}

void TaskLayouts::leave(Task task) {
    if (task == task_)
        choose(earlier_ == task ? Task::Understand : earlier_);
}

void TaskLayouts::reveal(QDockWidget* dock) {
    awaited_ = isArranged_ ? nullptr : dock;
    if (dock == docks_.listing && dock->isHidden())
        choose(Task::Compare);
    dock->show();
    dock->raise();
}

void TaskLayouts::reset() {
    preferences::setDockState(static_cast<int>(task_), {});
    apply();
}

void TaskLayouts::save() const {
    if (!isArranged_)
        return;
    if (isCustom_)
        preferences::setDockState(static_cast<int>(task_), area_.saveState());
    preferences::setComparesInstructions((task_ == Task::Step ? earlier_ : task_) == Task::Compare);
}

void TaskLayouts::apply() {
    const QScopedValueRollback guard(isApplying_, true);
    QWidget* const focused = area_.window()->focusWidget();
    isCustom_ = area_.restoreState(preferences::dockState(static_cast<int>(task_)));
    if (!isCustom_)
        arrangeDefault();
    docks_.debugger->setVisible(task_ == Task::Step);
    area_.layout()->activate();
    for (QTabBar* tabs : area_.findChildren<QTabBar*>(Qt::FindDirectChildrenOnly))
        tabs->setElideMode(Qt::ElideNone);
    // Moving a panel hands its focus to the toolbar, where a key that is meant for the panel would start a compile.
    if (area_.isAncestorOf(focused))
        (focused->isVisible() ? focused : docks_.source->widget())->setFocus();
}

void TaskLayouts::arrangeDefault() {
    const auto& [passes, source, explanation, listing, debugger, variables, chain, scopes, findings, history, log,
                 changes] = docks_;
    for (QDockWidget* dock : docks_.all()) {
        dock->setFloating(false);
        area_.removeDockWidget(dock);
    }
    // Closed panels have a place too, for when they are opened.
    const auto stack = [this](QDockWidget* front, std::initializer_list<QDockWidget*> open,
                              std::initializer_list<QDockWidget*> closed) {
        front->show();
        for (const auto& [others, isOpen] : {std::pair(open, true), {closed, false}})
            for (QDockWidget* dock : others) {
                area_.tabifyDockWidget(front, dock);
                dock->setVisible(isOpen);
            }
        front->raise();
    };
    if (task_ == Task::Understand) {
        area_.addDockWidget(Qt::LeftDockWidgetArea, passes);
        area_.splitDockWidget(passes, source, Qt::Horizontal);
        area_.splitDockWidget(source, findings, Qt::Vertical);
        area_.splitDockWidget(source, explanation, Qt::Horizontal);
        stack(passes, {}, {});
        stack(source, {}, {listing, debugger});
        stack(explanation, {}, {});
        stack(findings, {variables, history, log, changes}, {chain, scopes});
    } else if (task_ == Task::Compare) {
        area_.addDockWidget(Qt::LeftDockWidgetArea, listing);
        area_.splitDockWidget(listing, passes, Qt::Vertical);
        area_.splitDockWidget(passes, source, Qt::Horizontal);
        area_.splitDockWidget(source, variables, Qt::Horizontal);
        stack(listing, {}, {debugger});
        stack(passes, {}, {});
        stack(source, {findings}, {history, log, changes});
        stack(variables, {chain, scopes}, {explanation});
    } else {
        area_.addDockWidget(Qt::LeftDockWidgetArea, source);
        area_.splitDockWidget(source, debugger, Qt::Horizontal);
        area_.splitDockWidget(source, passes, Qt::Vertical);
        stack(source, {}, {listing});
        stack(debugger, {}, {});
        stack(passes, {findings, explanation}, {variables, chain, scopes, history, log, changes});
    }
    sizeDefault();
}

void TaskLayouts::sizeDefault() {
    constexpr int kSeparators = 12;
    const int width = area_.width() - kSeparators;
    const int names = std::min(docks_.passes->widget()->sizeHint().width(), width / 3);
    const int rest = width - names;
    const auto share = [this](QDockWidget* first, QDockWidget* second, int size, int total, Qt::Orientation way) {
        area_.resizeDocks({first, second}, {std::max(size, 1), std::max(total - size, 1)}, way);
    };
    const int height = area_.height();
    if (task_ == Task::Understand) {
        share(docks_.passes, docks_.findings, names, width, Qt::Horizontal);
        share(docks_.source, docks_.explanation, std::max(docks_.source->widget()->sizeHint().width(), rest * 2 / 3),
              rest, Qt::Horizontal);
        share(docks_.source, docks_.findings, height * 7 / 10, height, Qt::Vertical);
    } else if (task_ == Task::Compare) {
        area_.resizeDocks({docks_.passes, docks_.source, docks_.variables}, {names, rest / 2, rest / 2},
                          Qt::Horizontal);
        share(docks_.listing, docks_.passes, height * 3 / 5, height, Qt::Vertical);
    } else {
        share(docks_.source, docks_.debugger, width * 9 / 20, width, Qt::Horizontal);
        share(docks_.source, docks_.passes, height * 7 / 10, height, Qt::Vertical);
    }
}

} // namespace passlens::ui
