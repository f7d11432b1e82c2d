#include "widgets/listing/listing_panel.h"

#include "core/analysis/variable_view.h"
#include "widgets/common/text.h"
#include "widgets/listing/cross_panel.h"
#include "widgets/listing/listing_delegate.h"
#include "widgets/listing/listing_model.h"

#include <QComboBox>
#include <QHeaderView>
#include <QLabel>
#include <QScopedValueRollback>
#include <QScrollBar>
#include <QTableView>
#include <QToolButton>
#include <QVBoxLayout>

namespace passlens::ui {

ListingPanel::ListingPanel(Workspace& workspace)
    : workspace_(workspace), model_(new ListingModel(workspace, this)), footer_(plainLabel()), lostBy_(new QToolButton),
      clearVariable_(new QToolButton) {
    auto* panes = new QHBoxLayout;
    panes->setSpacing(2);
    for (const Side side : kSides)
        panes->addWidget(makePane(side), 1);
    views_[Before]->setSelectionModel(views_[After]->selectionModel());
    views_[Before]->setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    for (const auto bar : {&QTableView::verticalScrollBar, &QTableView::horizontalScrollBar}) {
        connect((views_[Before]->*bar)(), &QScrollBar::valueChanged, (views_[After]->*bar)(), &QScrollBar::setValue);
        connect((views_[After]->*bar)(), &QScrollBar::valueChanged, (views_[Before]->*bar)(), &QScrollBar::setValue);
    }

    // The text is shortened to what is in view.
    for (QTableView* view : views_)
        connect(view->horizontalScrollBar(), &QScrollBar::valueChanged, view->viewport(),
                qOverload<>(&QWidget::update));

    footer_->setObjectName("Listing footer");
    footer_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    footer_->setIndent(4);
    footer_->setMinimumHeight(lostBy_->sizeHint().height());
    lostBy_->setObjectName("Lost by");
    clearVariable_->setText("✕");
    clearVariable_->setToolTip(tr("Stop following this variable"));
    clearVariable_->setAccessibleName(clearVariable_->toolTip());
    clearVariable_->setAutoRaise(true);
    auto* footer = new QHBoxLayout;
    footer->addWidget(footer_, 1);
    for (QToolButton* button : {lostBy_, clearVariable_}) {
        footer->addWidget(button);
        button->hide();
    }
    footer->addWidget(makeViewChoice());
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addLayout(panes, 1);
    layout->addLayout(footer);

    connect(&workspace, &Workspace::pairChanged, this, &ListingPanel::showPair);
    connect(&workspace, &Workspace::selectionChanged, this, &ListingPanel::showSelection);
    connect(&workspace, &Workspace::traceChanged, this, &ListingPanel::showFooter);
    connect(views_[After]->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
            [this](const QModelIndex& current) {
                if (updating_ || !current.isValid())
                    return;
                const QScopedValueRollback guard(updating_, true);
                workspace_.selectRow(current.row());
            });
    connect(lostBy_, &QToolButton::clicked, this,
            [this] { workspace_.selectStage(stageThatLost(workspace_.trace(), workspace_.selection().variable)); });
    connect(clearVariable_, &QToolButton::clicked, this, [this] { workspace_.selectVariable(0); });
}

QWidget* ListingPanel::makePane(Side side) {
    QTableView* view = views_[side] = new QTableView;
    setName(*view, side == Before ? "Before" : "After");
    view->setModel(model_);
    view->setItemDelegate(new ListingDelegate(workspace_, this));
    view->setColumnHidden(side == Before ? After : Before, true);
    view->setSelectionBehavior(QAbstractItemView::SelectRows);
    view->setSelectionMode(QAbstractItemView::ContiguousSelection);
    view->setHorizontalScrollMode(QAbstractItemView::ScrollPerPixel);
    view->setTabKeyNavigation(false);
    view->setAutoScroll(false); // It would scroll sideways too.
    view->setShowGrid(false);
    view->horizontalHeader()->hide();
    view->verticalHeader()->hide();
    view->verticalHeader()->setMinimumSectionSize(1);
    view->verticalHeader()->setSectionResizeMode(QHeaderView::Fixed);

    QLabel* title = titles_[side] = plainLabel();
    title->setObjectName(view->objectName() + " title");
    title->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    title->setMargin(4);
    QFont bold = title->font();
    bold.setBold(true);
    title->setFont(bold);
    auto* pane = new QWidget;
    auto* layout = new QVBoxLayout(pane);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(title);
    layout->addWidget(view, 1);
    layout->addWidget(sources_[side] = new CrossPanel(workspace_, side), 1);
    sources_[side]->hide();
    return pane;
}

QWidget* ListingPanel::makeViewChoice() {
    auto* choice = new QComboBox;
    setName(*choice, "Show as");
    choice->setToolTip(tr("Show both stages as instructions, or as the source that SPIRV-Cross makes of them"));
    choice->addItem(tr("Instructions"));
    for (const char* language : {"hlsl", "glsl", "msl"})
        choice->addItem(tr("As %1").arg(QString(language).toUpper()), language);
    connect(choice, &QComboBox::currentIndexChanged, this, [this, choice](int index) {
        for (const Side side : kSides) {
            views_[side]->setVisible(index == 0);
            sources_[side]->setLanguage(choice->currentData().toString().toStdString());
            sources_[side]->setVisible(index != 0);
        }
    });
    return choice;
}

void ListingPanel::setCodeFont(const QFont& font) {
    QStyleOptionViewItem option;
    option.fontMetrics = QFontMetrics(font);
    for (CrossPanel* source : sources_)
        source->setCodeFont(font);
    for (QTableView* view : views_) {
        const QSize cell = view->itemDelegate()->sizeHint(option, {});
        view->setFont(font);
        view->verticalHeader()->setDefaultSectionSize(cell.height());
        view->horizontalHeader()->setDefaultSectionSize(cell.width());
    }
}

void ListingPanel::showPair() {
    const QScopedValueRollback guard(updating_, true);
    model_->rebuild();
    for (const Side side : kSides) {
        const Index stageIndex = workspace_.stageIndexOn(side);
        views_[side]->setColumnHidden(side == Before ? After : Before, true);
        views_[side]->parentWidget()->setVisible(stageIndex != kNone);
        titles_[side]->setText(workspace_.titleOf(side));
    }
    summary_ = summaryOfChanges();
}

QString ListingPanel::summaryOfChanges() const {
    const Stage& stage = workspace_.trace().stages[workspace_.stageIndexOn(After)];
    if (stage.kind == Stage::Kind::Input)
        return toQt(concat(counted(count(stage.snapshot->instructions), "instruction"), "; ", stage.snapshot->format));
    if (stage.kind == Stage::Kind::Failed)
        return toQt(concat(stage.pass, ' ', stage.failure, "; both sides show what it was given"));
    std::array<int, static_cast<std::size_t>(Row::Change::DebugInfo) + 1> tally{};
    for (const Row& row : workspace_.pair().rows())
        tally.at(static_cast<std::size_t>(row.change)) +=
            static_cast<int>(row.change != Row::Change::Moved || row.instructions[After] != kNone);
    QStringList parts;
    for (std::size_t change = 1; change < tally.size(); ++change)
        if (const auto [mark, name] = markAndNameOf(static_cast<Row::Change>(change)); tally.at(change) > 0)
            parts << QString("%1 %2 %3").arg(mark, QString::number(tally.at(change)), name);
    if (!parts.isEmpty())
        return parts.join("     ");
    return stage.changed ? tr("Only declarations outside functions changed; View > Raw listing shows them")
                         : tr("This pass changed nothing");
}

void ListingPanel::showFooter() {
    const Hash id = workspace_.selection().variable;
    const Trace& trace = workspace_.trace();
    QString name;
    for (const Side side : kSides)
        if (const StageAnalysis* stage = workspace_.pair().side(side);
            stage != nullptr && stage->findInstance(id) != kNone)
            name = toQt(stage->snapshot.variables[stage->variables.instances[stage->findInstance(id)].variable].name);
    if (const auto history = std::ranges::find(trace.variables, id, &VariableHistory::id);
        history != trace.variables.end())
        name = toQt(history->name);
    const Index lost = id == 0 ? kNone : stageThatLost(trace, id);
    footer_->setText(id == 0 ? summary_ : tr("%1:  ▌ located   │ in part   ┊ not located").arg(name));
    footer_->setToolTip(tooltip(summary_));
    clearVariable_->setVisible(id != 0);
    lostBy_->setVisible(lost != kNone);
    if (lost != kNone)
        lostBy_->setText(withoutMnemonics(tr("Lost at %1").arg(toQt(describe(trace.stages[lost])))));
}

void ListingPanel::showSelection() {
    showFooter();
    const Index row = workspace_.selection().row;
    QTableView* view = views_[After];
    const bool fromHere = updating_;
    if (!fromHere) {
        const QScopedValueRollback guard(updating_, true);
        view->selectionModel()->setCurrentIndex(model_->index(row, views_[Before]->hasFocus() ? Before : After),
                                                QItemSelectionModel::ClearAndSelect | QItemSelectionModel::Rows);
    }
    const int sideways = view->horizontalScrollBar()->value();
    const bool isVisible = view->rowViewportPosition(row) >= 0 &&
                           view->rowViewportPosition(row) + view->rowHeight(row) <= view->viewport()->height();
    if (row != kNone && !isVisible) {
        for (QTableView* each : views_)
            each->doItemsLayout(); // After a reset, the scroll ranges are still those of the last pair.
        view->scrollTo(model_->index(row, After),
                       fromHere ? QAbstractItemView::EnsureVisible : QAbstractItemView::PositionAtCenter);
    }
    view->horizontalScrollBar()->setValue(sideways);
    views_[Before]->verticalScrollBar()->setValue(view->verticalScrollBar()->value());
    for (QTableView* each : views_)
        each->viewport()->update();
}

bool ListingPanel::find(const QString& text, bool forwards) {
    const int rows = model_->rowCount({});
    for (int offset = 1; offset <= rows; ++offset) {
        const int row =
            (std::max(workspace_.selection().row, forwards ? kNone : 0) + rows + (forwards ? offset : -offset)) % rows;
        for (const Side side : kSides) {
            if (toQt(model_->textAt(row, side, InstructionText::Length::Full)).contains(text, Qt::CaseInsensitive)) {
                workspace_.selectRow(row);
                return true;
            }
        }
    }
    return false;
}

void ListingPanel::selectNextChange(bool forwards) {
    const Index row = workspace_.isOpen() ? workspace_.pair().nextChange(workspace_.selection().row, forwards) : kNone;
    if (row != kNone)
        workspace_.selectRow(row);
}

QString ListingPanel::selectedText() const {
    const Side side = views_[Before]->hasFocus() ? Before : After;
    std::string text;
    for (const QItemSelectionRange& range : views_[After]->selectionModel()->selection()) {
        for (int row = range.top(); row <= range.bottom(); ++row) {
            std::string line = model_->textAt(row, side, InstructionText::Length::Full);
            const Index at = workspace_.pair().rows()[row].instructions[side];
            if (at != kNone && !workspace_.isRaw()) {
                const Snapshot& snapshot = workspace_.pair().side(side)->snapshot;
                const std::string stack = describeStack(snapshot, snapshot.instructions[at].location);
                line += stack.empty() ? "" : "  ; " + stack;
            }
            text += line.empty() ? "" : line + '\n';
        }
    }
    return toQt(text);
}

} // namespace passlens::ui
