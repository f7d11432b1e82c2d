#include "widgets/window/panel_area.h"

#include "widgets/changes/change_panel.h"
#include "widgets/common/text.h"
#include "widgets/debugger/debug_panel.h"
#include "widgets/details/detail_panel.h"
#include "widgets/findings/explanation_panel.h"
#include "widgets/findings/finding_panel.h"
#include "widgets/history/history_panel.h"
#include "widgets/listing/listing_panel.h"
#include "widgets/log/log_panel.h"
#include "widgets/passes/pass_panel.h"
#include "widgets/source/source_panel.h"
#include "widgets/source/source_view.h"
#include "widgets/window/dock.h"

#include <QAbstractItemView>
#include <QAction>
#include <QApplication>
#include <QClipboard>
#include <QHBoxLayout>
#include <QInputDialog>
#include <QLabel>
#include <QLineEdit>
#include <QMainWindow>
#include <QPushButton>
#include <QShortcut>
#include <QTimer>

namespace passlens::ui {

PanelArea::PanelArea(Workspace& workspace)
    : passes(new PassPanel(workspace)), source(new SourcePanel(workspace)), listing(new ListingPanel(workspace)),
      findings(new FindingPanel(workspace)), explanation(new ExplanationPanel(workspace)),
      debugger(new DebugPanel(workspace)), workspace_(workspace), area_(new QMainWindow), log_(new LogPanel),
      docks_(makeDocks()), layouts_(new TaskLayouts(*area_, docks_)), findText_(new QLineEdit),
      findStatus_(plainLabel()), findBar_(makeFindBar()) {
    area_->setWindowFlags(Qt::Widget);
    area_->setContextMenuPolicy(Qt::NoContextMenu);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(2, 0, 2, 2);
    layout->setSpacing(2);
    layout->addWidget(findBar_);
    layout->addWidget(area_, 1);
    findBar_->hide();

    connect(&workspace, &Workspace::traceChanged, this, [this](bool isAnother) {
        const Trace& trace = workspace_.trace();
        log_->showLog(trace.log, {});
        docks_.findings->setWindowTitle(tr("Findings (%1)").arg(trace.groups.size()));
        Index edits = 0;
        for (const Stage& stage : trace.stages)
            edits += count(stage.edits);
        docks_.changes->setWindowTitle(trace.generated ? tr("Changes (%1)").arg(edits) : tr("Changes"));
        if (isAnother && (std::exchange(showsErrors_, false) || !docks_.changes->visibleRegion().isEmpty()))
            docks_.findings->raise();
    });
    connect(log_, &LogPanel::errorChosen, this,
            [this](const Diagnostic& error) { source->showErrorLine(error.file, error.line, toQt(error.message)); });
    connect(source, &SourcePanel::selectedLineMoved, explanation, &ExplanationPanel::pointAt);
    connect(explanation, &ExplanationPanel::instructionsRequested, this, [this] { layouts_->reveal(docks_.listing); });
    connect(layouts_, &TaskLayouts::taskChanged, this, [this](Task task) { debugger->setActive(task == Task::Step); });
    connect(docks_.debugger->toggleViewAction(), &QAction::toggled, this, [this](bool isOpen) {
        // Closing it ends stepping. A change of layout closes it too, for a moment.
        if (!isOpen)
            QTimer::singleShot(0, this, [this] {
                if (docks_.debugger->isHidden())
                    layouts_->leave(Task::Step);
            });
    });
}

Docks PanelArea::makeDocks() {
    auto* history = new HistoryPanel(workspace_);
    const auto dock = [this](const QString& title, QWidget* panel, QWidget* controls = nullptr) {
        return new Dock(title, panel, controls, area_);
    };
    const auto detailDock = [&](const QString& title, DetailPanel* panel) {
        Dock* const made = dock(title, panel);
        connect(made, &QDockWidget::visibilityChanged, panel, &DetailPanel::setInView);
        return made;
    };
    return {.passes = dock(tr("Passes"), passes),
            .source = dock(tr("Source"), source),
            .explanation = dock(tr("Explanation"), explanation),
            .listing = dock(tr("Instructions"), listing),
            .debugger = dock(tr("Debugger"), debugger),
            .variables = detailDock(tr("Variables"), new VariablePanel(workspace_)),
            .chain = detailDock(tr("Inlined at"), new ChainPanel(workspace_)),
            .scopes = detailDock(tr("Scopes"), new ScopePanel(workspace_)),
            .findings = dock(tr("Findings"), findings, findings->controls()),
            .history = dock(tr("Variable history"), history, history->controls()),
            .log = dock(tr("Compiler log"), log_),
            .changes = dock(tr("Changes"), new ChangePanel(workspace_))};
}

QList<QAction*> PanelArea::panelSwitches() const {
    QList<QAction*> switches;
    for (const QDockWidget* dock : docks_.all())
        if (dock != docks_.debugger)
            switches << dock->toggleViewAction();
    return switches;
}

QWidget* PanelArea::makeFindBar() {
    auto* bar = new QWidget;
    auto* layout = new QHBoxLayout(bar);
    layout->setContentsMargins(6, 0, 6, 0);
    setName(*findText_, "Find text");
    layout->addWidget(findText_, 1);
    for (const bool forwards : {true, false}) {
        auto* button = new QPushButton(forwards ? tr("Next") : tr("Previous"));
        connect(button, &QPushButton::clicked, this, [this, forwards] { findNext(forwards); });
        layout->addWidget(button);
    }
    layout->addWidget(findStatus_, 2);
    auto* close = new QPushButton(tr("Close"));
    layout->addWidget(close);
    connect(close, &QPushButton::clicked, bar, &QWidget::hide);
    connect(new QShortcut(Qt::Key_Escape, bar), &QShortcut::activated, bar, &QWidget::hide);
    connect(findText_, &QLineEdit::returnPressed, this,
            [this] { findNext(!QApplication::keyboardModifiers().testFlag(Qt::ShiftModifier)); });
    return bar;
}

void PanelArea::setCodeFont(const QFont& font) {
    source->setCodeFont(font);
    listing->setCodeFont(font);
    log_->setCodeFont(font);
}

void PanelArea::showCompileErrors(const InputError& error) {
    showsErrors_ = true;
    layouts_->reveal(docks_.log);
    log_->showLog(error.log, error.diagnostics);
}

void PanelArea::showChanges() {
    layouts_->reveal(docks_.changes);
}

void PanelArea::startFind() {
    if (!findText_->hasFocus())
        findInListing_ = listing->isAncestorOf(QApplication::focusWidget()) || source->currentView() == nullptr;
    findText_->setPlaceholderText(findInListing_ ? tr("Find in the instructions") : tr("Find in the source"));
    findStatus_->clear();
    findBar_->show();
    findText_->setFocus();
    findText_->selectAll();
}

void PanelArea::findNext(bool forwards) {
    const QString text = findText_->text();
    if (text.isEmpty()) {
        startFind();
        return;
    }
    // What is not in one may well be in the other: an id is never in the source.
    for (const bool inListing : {findInListing_, !findInListing_}) {
        if (inListing ? listing->find(text, forwards) : source->find(text, forwards)) {
            layouts_->reveal(inListing ? docks_.listing : docks_.source);
            findStatus_->setText(inListing ? tr("Found in the instructions") : tr("Found in the source"));
            return;
        }
    }
    findStatus_->setText(tr("Not found"));
}

void PanelArea::askForLine() {
    const SourceView* view = source->currentView();
    if (view == nullptr)
        return;
    bool accepted = false;
    const int line = QInputDialog::getInt(this, tr("Go to line"), tr("Line, from 1 to %1:").arg(view->blockCount()),
                                          static_cast<int>(view->selectedLine()), 1, view->blockCount(), 1, &accepted);
    if (accepted)
        source->goToLine(static_cast<std::uint32_t>(line));
}

void PanelArea::copy() const {
    QWidget* focus = QApplication::focusWidget();
    if (listing->isAncestorOf(focus) && qobject_cast<QAbstractItemView*>(focus) != nullptr) {
        QApplication::clipboard()->setText(listing->selectedText());
    } else if (const auto* view = qobject_cast<QAbstractItemView*>(focus);
               view != nullptr && view->currentIndex().isValid()) {
        QStringList cells;
        for (int column = 0; view->currentIndex().siblingAtColumn(column).isValid(); ++column)
            cells << view->currentIndex().siblingAtColumn(column).data().toString();
        QApplication::clipboard()->setText(cells.join(u'\t'));
    } else if (focus != nullptr && focus->metaObject()->indexOfSlot("copy()") >= 0) {
        QMetaObject::invokeMethod(focus, "copy");
    }
}

void PanelArea::selectNextFinding(bool forwards) {
    if (layouts_->task() == Task::Understand)
        layouts_->reveal(docks_.findings);
    findings->selectNext(forwards);
}

void PanelArea::selectNextChange(bool forwards) {
    layouts_->reveal(docks_.listing);
    listing->selectNextChange(forwards);
}

} // namespace passlens::ui
