#include "widgets/passes/pass_panel.h"

#include "widgets/common/appearance.h"
#include "widgets/common/text.h"
#include "widgets/passes/pass_model.h"

#include <QCheckBox>
#include <QHeaderView>
#include <QLabel>
#include <QMenu>
#include <QPainter>
#include <QScopedValueRollback>
#include <QScrollBar>
#include <QStyledItemDelegate>
#include <QTreeView>
#include <QVBoxLayout>

namespace passlens::ui {
namespace {

class CoverageBarDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        QStyledItemDelegate::paint(painter, option, index);
        const QVariant share = index.data(PassModel::kShareRole);
        if (!share.isValid())
            return;
        const QRect track = option.rect.adjusted(1, 2, -1, -2);
        painter->fillRect(track, option.palette.alternateBase());
        painter->fillRect(
            QRect(track.topLeft(), QSize(static_cast<int>(track.width() * share.toDouble()), track.height())),
            coverageColour(share.toDouble()));
        painter->setPen(option.palette.text().color());
        painter->drawText(track, Qt::AlignCenter, index.data().toString());
    }

    [[nodiscard]] QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        return QStyledItemDelegate::sizeHint(option, index) + QSize(0, 4);
    }
};

/// Leaves the room of a tick box where there is none, so that all names line up.
class PassNameDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

protected:
    void initStyleOption(QStyleOptionViewItem* option, const QModelIndex& index) const override {
        QStyledItemDelegate::initStyleOption(option, index);
        if (option->features.testFlag(QStyleOptionViewItem::HasCheckIndicator) || option->widget == nullptr)
            return;
        option->features |= QStyleOptionViewItem::HasDecoration;
        option->decorationSize = {option->widget->style()->pixelMetric(QStyle::PM_IndicatorWidth), 1};
    }
};

} // namespace

PassPanel::PassPanel(Workspace& workspace)
    : workspace_(workspace), model_(new PassModel(workspace, this)), view_(makeTree("Passes")), leftOut_(new QWidget) {
    view_->setModel(model_);
    view_->setRootIsDecorated(false);
    view_->setTextElideMode(Qt::ElideMiddle); // Many passes begin alike.
    view_->setContextMenuPolicy(Qt::CustomContextMenu);
    view_->header()->setStretchLastSection(false);
    view_->header()->setSectionResizeMode(PassModel::Name, QHeaderView::Stretch);
    view_->setItemDelegateForColumn(PassModel::Name, new PassNameDelegate(this));
    view_->setColumnWidth(PassModel::Badges, fontMetrics().horizontalAdvance("✖00 "));
    for (const int column : {PassModel::Lines, PassModel::Variables}) {
        view_->setItemDelegateForColumn(column, new CoverageBarDelegate(this));
        view_->setColumnWidth(column, fontMetrics().horizontalAdvance("Lines  "));
    }
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(view_, 1);
    layout->addWidget(leftOut_);
    (new QVBoxLayout(leftOut_))->setContentsMargins(4, 0, 0, 4);
    leftOut_->hide();
    connect(model_, &PassModel::unticked, this, &PassPanel::passToggled);

    connect(&workspace, &Workspace::traceChanged, this, [this](bool isAnother) {
        const int scrolled = isAnother ? 0 : view_->verticalScrollBar()->value();
        model_->rebuild(isAnother);
        showSelection(false);
        view_->doItemsLayout();
        view_->verticalScrollBar()->setValue(scrolled);
    });
    connect(&workspace, &Workspace::pairChanged, view_->viewport(), qOverload<>(&QWidget::update)); // Before is marked.
    connect(&workspace, &Workspace::selectionChanged, this, [this] { showSelection(true); });
    connect(view_->selectionModel(), &QItemSelectionModel::currentRowChanged, this, [this](const QModelIndex& current) {
        if (!updating_ && current.isValid() && !model_->isFolded(current.row()))
            workspace_.selectStage(model_->stepAt(current.row()));
    });
    for (const auto signal : {&QTreeView::clicked, &QTreeView::activated})
        connect(view_, signal, this,
                [this](const QModelIndex& index) { workspace_.selectStage(model_->stepAt(index.row())); });
    connect(view_, &QWidget::customContextMenuRequested, this, &PassPanel::showMenu);
}

QSize PassPanel::sizeHint() const {
    constexpr int kCheckBoxAndScrollBar = 48;
    int width = fontMetrics().horizontalAdvance("00  eliminate-dead-code-aggressive") + kCheckBoxAndScrollBar;
    for (const int column : {PassModel::Badges, PassModel::Lines, PassModel::Variables})
        width += view_->columnWidth(column);
    return {width, QWidget::sizeHint().height()};
}

void PassPanel::resizeEvent(QResizeEvent* /*event*/) {
    view_->scrollTo(view_->currentIndex());
}

void PassPanel::showLeftOut(const std::vector<std::string>& passes) {
    qDeleteAll(leftOut_->findChildren<QWidget*>(Qt::FindDirectChildrenOnly));
    leftOut_->layout()->addWidget(plainLabel(tr("Left out, wherever it would run:")));
    for (const std::string& pass : passes) {
        auto* box = new QCheckBox(withoutMnemonics(toQt(pass)));
        connect(box, &QCheckBox::clicked, this, [this, pass] { Q_EMIT passToggled(pass); });
        leftOut_->layout()->addWidget(box);
    }
    leftOut_->setVisible(!passes.empty());
}

void PassPanel::setFolding(bool folding) {
    model_->setFolding(folding);
    if (workspace_.isOpen())
        showSelection(true);
}

void PassPanel::selectNext(bool forwards) {
    const int direction = forwards ? 1 : -1;
    int row = model_->rowOf(workspace_.selection().stageIndex) + direction;
    const auto exists = [this](int each) { return each >= 0 && each < model_->rowCount({}); };
    while (exists(row) && model_->isFolded(row))
        row += direction;
    if (exists(row))
        workspace_.selectStage(model_->stepAt(row));
}

void PassPanel::showSelection(bool scroll) {
    const QScopedValueRollback guard(updating_, true);
    const Index stageIndex = workspace_.selection().stageIndex;
    if (model_->isFolded(model_->rowOf(stageIndex)))
        model_->unfold(stageIndex);
    const QModelIndex index = model_->index(model_->rowOf(stageIndex), 0);
    view_->setCurrentIndex(index);
    if (scroll)
        view_->scrollTo(index);
}

void PassPanel::showMenu(const QPoint& position) {
    const QModelIndex index = view_->indexAt(position);
    if (!index.isValid())
        return;
    QMenu menu;
    menu.addAction(tr("Compare later passes with this stage"), this,
                   [this, stageIndex = model_->stepAt(index.row())] { workspace_.pinBefore(stageIndex); });
    menu.addAction(tr("Compare each pass with the one before"), this, [this] { workspace_.pinBefore(kNone); })
        ->setEnabled(workspace_.selection().pinnedStage != kNone);
    menu.exec(view_->viewport()->mapToGlobal(position));
}

} // namespace passlens::ui
