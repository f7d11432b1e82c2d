#include "widgets/window/panel_area.h"

#include "widgets/changes/change_panel.h"
#include "widgets/common/text.h"
#include "widgets/debugger/debug_panel.h"
#include "widgets/details/detail_panel.h"
#include "widgets/findings/finding_panel.h"
#include "widgets/history/history_panel.h"
#include "widgets/listing/listing_panel.h"
#include "widgets/log/log_panel.h"
#include "widgets/passes/pass_panel.h"
#include "widgets/source/source_panel.h"
#include "widgets/source/source_view.h"

#include <QAbstractItemView>
#include <QApplication>
#include <QClipboard>
#include <QHBoxLayout>
#include <QInputDialog>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QShortcut>
#include <QSplitter>
#include <QStackedWidget>

namespace passlens::ui {
PanelArea::PanelArea(Workspace& workspace)
    : passes(new PassPanel(workspace)), source(new SourcePanel(workspace)), listing(new ListingPanel(workspace)),
      findings(new FindingPanel(workspace)), debugger(new DebugPanel(workspace)), workspace_(workspace),
      codePages_(new QStackedWidget), log_(new LogPanel), changes_(new ChangePanel(workspace)), tabs_(new QTabWidget),
      findText_(new QLineEdit), findStatus_(plainLabel()), findBar_(makeFindBar()) {
    makeBottomTabs();
    QSplitter* details = split(
        "detailsSplitter", Qt::Horizontal,
        {{new ScopePanel(workspace), 205}, {new ChainPanel(workspace), 135}, {new VariablePanel(workspace), 390}});
    codePages_->addWidget(split("codeSplitter", Qt::Vertical, {{listing, 325}, {details, 170}}));
    codePages_->addWidget(debugger);
    QSplitter* upper = split("upperSplitter", Qt::Horizontal, {{passes, 285}, {source, 345}, {codePages_, 730}});
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(2, 0, 2, 2);
    layout->setSpacing(2);
    layout->addWidget(findBar_);
    layout->addWidget(split("mainSplitter", Qt::Vertical, {{upper, 505}, {tabs_, 150}}), 1);
    findBar_->hide();

    connect(&workspace, &Workspace::traceChanged, this, [this](bool isAnother) {
        const Trace& trace = workspace_.trace();
        log_->showLog(trace.log, {});
        tabs_->setTabText(0, tr("Findings (%1)").arg(trace.groups.size()));
        Index edits = 0;
        for (const Stage& stage : trace.stages)
            edits += count(stage.edits);
        tabs_->setTabText(tabs_->indexOf(changes_), trace.generated ? tr("Changes (%1)").arg(edits) : tr("Changes"));
        if (isAnother && (std::exchange(showsErrors_, false) || tabs_->currentWidget() == changes_))
            tabs_->setCurrentIndex(0);
    });
    connect(log_, &LogPanel::errorChosen, this,
            [this](const Diagnostic& error) { source->showErrorLine(error.file, error.line, toQt(error.message)); });
}

void PanelArea::makeBottomTabs() {
    auto* history = new HistoryPanel(workspace_);
    tabs_->setObjectName("Bottom tabs");
    tabs_->addTab(findings, tr("Findings"));
    tabs_->addTab(history, tr("Variable history"));
    tabs_->addTab(log_, tr("Compiler log"));
    tabs_->addTab(changes_, tr("Changes"));
    // Each tab's filter sits beside the tabs, where it costs no height.
    auto* controls = new QStackedWidget;
    for (QWidget* each : {findings->controls(), history->controls(), new QWidget, new QWidget})
        controls->addWidget(each);
    tabs_->setCornerWidget(controls);
    connect(tabs_, &QTabWidget::currentChanged, controls, &QStackedWidget::setCurrentIndex);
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
    tabs_->setCurrentWidget(log_);
    log_->showLog(error.log, error.diagnostics);
}

void PanelArea::showDebugger(bool on) {
    codePages_->setCurrentIndex(on ? 1 : 0);
    debugger->setActive(on);
}

void PanelArea::showChanges() {
    tabs_->setCurrentWidget(changes_);
}

void PanelArea::startFind() {
    if (!findText_->hasFocus())
        findInListing_ = listing->isAncestorOf(window()->focusWidget()) || source->currentView() == nullptr;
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

void PanelArea::copy() {
    QWidget* focus = window()->focusWidget();
    if (listing->isAncestorOf(focus)) {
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
    tabs_->setCurrentWidget(findings);
    findings->selectNext(forwards);
}

} // namespace passlens::ui
