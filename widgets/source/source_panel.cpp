#include "widgets/source/source_panel.h"

#include "core/support/files.h"
#include "widgets/common/text.h"
#include "widgets/common/workspace.h"
#include "widgets/source/source_view.h"

#include <QLabel>
#include <QMenu>
#include <QTabBar>
#include <QToolButton>
#include <QtMath>

#include <map>

namespace passlens::ui {
namespace {

QString originOf(const SourceFile& file) {
    switch (file.origin) {
    case SourceFile::Origin::Embedded:
        return "Embedded in the module";
    case SourceFile::Origin::Rebuilt:
        return "Rebuilt from the #line directives in the embedded text";
    case SourceFile::Origin::Disk:
        return "Read from " + toQt(file.diskPath);
    default:
        return "Not found";
    }
}

} // namespace

SourcePanel::SourcePanel(Workspace& workspace) : workspace_(workspace) {
    setObjectName("Source");
    setElideMode(Qt::ElideNone); // An engine's files have long names that begin and end alike.
    setUsesScrollButtons(true);
    setCornerWidget(makeFileList());
    connect(&workspace, &Workspace::traceChanged, this, &SourcePanel::showFiles);
    connect(&workspace.debug, &DebugState::marksChanged, this, &SourcePanel::showDebugMarks);
    connect(&workspace, &Workspace::pairChanged, this, &SourcePanel::updateMarks);
    connect(&workspace, &Workspace::selectionChanged, this, &SourcePanel::showSelection);
}

QWidget* SourcePanel::makeFileList() {
    auto* button = new QToolButton;
    setName(*button, "Source files");
    button->setText(tr("Files "));
    button->setAutoRaise(true);
    button->setPopupMode(QToolButton::InstantPopup);
    auto* menu = new QMenu(button);
    button->setMenu(menu);
    connect(menu, &QMenu::aboutToShow, this, [this, menu] {
        menu->clear();
        for (int tab = 0; tab < count(); ++tab)
            menu->addAction(tabText(tab), this, [this, tab] { setCurrentIndex(tab); });
    });
    return button;
}

SourceView* SourcePanel::viewAt(int tab) const {
    return qobject_cast<SourceView*>(widget(tab));
}

SourceView* SourcePanel::currentView() const {
    return viewAt(currentIndex());
}

QSize SourcePanel::sizeHint() const {
    constexpr int kColumns = 80 + 5; // With the margin.
    constexpr int kFrameAndScrollBar = 34;
    return {qCeil(QFontMetricsF(codeFont_).horizontalAdvance(u'0') * kColumns) + kFrameAndScrollBar,
            QTabWidget::sizeHint().height()};
}

void SourcePanel::setCodeFont(const QFont& font) {
    codeFont_ = font;
    for (SourceView* view : findChildren<SourceView*>())
        view->setCodeFont(font);
}

SourceView* SourcePanel::addView(const std::string& path, const std::string& text, const QString& title,
                                 const QString& tip) {
    auto* view = new SourceView(path, text);
    view->setCodeFont(codeFont_);
    connect(
        view, &SourceView::painted, view, [this, view] { Q_EMIT selectedLineMoved(view->placeOfSelectedLine()); },
        Qt::QueuedConnection);
    setTabToolTip(addTab(view, withoutMnemonics(title)), tooltip(toQt(path) + '\n' + tip));
    return view;
}

void SourcePanel::showFiles(bool isAnother) {
    if (isAnother) {
        while (count() > 0)
            delete widget(0);
        errorView_ = nullptr;
        const Snapshot& first = *workspace_.trace().stages.front().snapshot;
        for (const SourceFile& file : first.files) {
            if (trimmed(file.text).empty() && (file.origin != SourceFile::Origin::Missing || file.isBuiltIn()))
                continue;
            SourceView* view = addView(file.path, file.text, toQt(fileName(file.path)), originOf(file));
            view->setPlaceholderText(tr("The module does not embed this file, and it was not found on disk. Use File > "
                                        "Find source in folder."));
            if (file.path == first.pathOf(first.provenance.mainFile))
                tabBar()->moveTab(count() - 1, 0);
            connect(view, &SourceView::lineChosen, this,
                    [this, view](std::uint32_t line) { workspace_.selectSourceLine(view->path(), line); });
            connect(view, &SourceView::marginClicked, this, [this, view](std::uint32_t line) {
                if (workspace_.debug.current.second != 0)
                    workspace_.debug.toggleBreakpoint({view->path(), line});
            });
            connect(view, &SourceView::menuOpening, this,
                    [this, view](QMenu* menu, const QString& expression, std::uint32_t line) {
                        offerQuestions(*menu, {view->path(), line, expression.toStdString()});
                    });
            view->describeExpression = workspace_.debug.valueOf;
        }
        if (count() == 0) {
            QLabel* notice = plainLabel(tr("This module names no source file."));
            notice->setAlignment(Qt::AlignCenter);
            addTab(notice, tr("Source"));
        }
        constexpr int kTabsThatFit = 3;
        cornerWidget()->setVisible(count() > kTabsThatFit);
    }
    updateMarks();
    showDebugMarks();
}

void SourcePanel::offerQuestions(QMenu& menu, const explain::Question& question) {
    if (workspace_.trace().info.isComparison)
        return;
    QAction* const separator = menu.insertSeparator(menu.actions().value(0));
    for (const stepper::Debugger debugger : stepper::kDebuggers) {
        if (!reads(debugger, *workspace_.trace().stages.back().snapshot))
            continue;
        const QString text =
            debugger == stepper::Debugger::Exact
                ? tr("Why is '%1' not shown here?").arg(toQt(question.variable))
                : tr("Why is it not shown in %1?")
                      .arg(toQt(debugger == stepper::Debugger::RenderDocLive ? describe(debugger) : titleOf(debugger)));
        auto* const action = new QAction(withoutMnemonics(text), &menu);
        connect(action, &QAction::triggered, this, [this, question, debugger] {
            Q_EMIT questionAsked({question.file, question.line, question.variable, debugger});
        });
        menu.insertAction(separator, action);
    }
}

void SourcePanel::showDebugMarks() {
    const DebugState& debug = workspace_.debug;
    for (SourceView* view : findChildren<SourceView*>()) {
        std::set<std::uint32_t> lines;
        for (const auto& [path, line] : debug.breakpoints)
            if (path == view->path())
                lines.insert(line);
        view->setDebugMarks(std::move(lines), debug.current.first == view->path() ? debug.current.second : 0);
    }
}

void SourcePanel::updateMarks() {
    using Code = LineMarks::Code;
    std::map<std::string, std::unordered_map<std::uint32_t, LineMarks>> marks;
    // Each later stage overrides what the earlier ones say.
    for (const auto& [stage, code] : {std::pair(workspace_.inspection()->analyses.front().get(), Code::LostEarlier),
                                      {workspace_.pair().side(Before), Code::LostHere},
                                      {workspace_.pair().side(After), Code::Present}}) {
        if (stage == nullptr)
            continue;
        const QString tip = code == Code::Present
                                ? QString()
                                : tr("No code is left on this line%1.")
                                      .arg(code == Code::LostHere ? tr(" after this pass") : QString());
        for (const Position& at : stage->linesWithCode)
            marks[stage->snapshot.files[at.file].path][at.line] = {code, {}, tip};
    }
    for (const Finding& finding : workspace_.trace().findings) {
        constexpr qsizetype kLongestTip = 600;
        if (finding.stageIndex != workspace_.stageIndexOn(After))
            continue;
        LineMarks& line = marks[finding.file][finding.line];
        line.finding = std::min(line.finding.value_or(Severity::Note), finding.severity);
        if (line.tip.size() < kLongestTip)
            line.tip += toQt(concat('\n', nameOf(finding.severity), ": ", finding.message));
    }
    for (SourceView* view : findChildren<SourceView*>())
        if (view != errorView_)
            view->setMarks(std::move(marks[view->path()]));
}

void SourcePanel::showSelection() {
    const Selection& selection = workspace_.selection();
    for (SourceView* view : findChildren<SourceView*>()) {
        if (view == errorView_)
            continue;
        if (view->path() == selection.file && (selection.line != 0 || selection.finding != kNone))
            setCurrentWidget(view);
        view->showLine(view->path() == selection.file ? selection.line : 0);
    }
}

void SourcePanel::showErrorLine(const std::string& path, std::uint32_t line, const QString& message) {
    std::string text;
    try {
        text = readSource(path);
    } catch (const UserError&) {
        return; // The compiler named a file that is not there, as #line can.
    }
    delete errorView_;
    errorView_ = addView(path, text, tr("%1 (error)").arg(toQt(fileName(path))), tr("As it is on disk now"));
    errorView_->setMarks({{line, {LineMarks::Code::Never, Severity::Error, message}}});
    setCurrentWidget(errorView_);
    errorView_->showLine(line);
}

bool SourcePanel::find(const QString& text, bool forwards) {
    // The rest of this file, then the others, then the start of this one.
    for (int offset = 0; count() > 0 && offset <= count(); ++offset) {
        SourceView* view = viewAt((currentIndex() + count() + (forwards ? offset : -offset)) % count());
        if (view == nullptr)
            continue;
        QTextCursor from = view->textCursor();
        if (offset > 0)
            from.movePosition(forwards ? QTextCursor::Start : QTextCursor::End);
        const QTextCursor found =
            view->document()->find(text, from, forwards ? QTextDocument::FindFlags() : QTextDocument::FindBackward);
        if (found.isNull())
            continue;
        setCurrentWidget(view);
        view->setTextCursor(found);
        Q_EMIT view->lineChosen(static_cast<std::uint32_t>(found.blockNumber()) + 1);
        return true;
    }
    return false;
}

void SourcePanel::goToLine(std::uint32_t line) const {
    if (SourceView* view = currentView()) {
        view->showLine(line);
        Q_EMIT view->lineChosen(line);
    }
}

} // namespace passlens::ui
