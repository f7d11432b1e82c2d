#include "widgets/details/detail_panel.h"

#include "widgets/common/appearance.h"
#include "widgets/common/text.h"

#include <QScopedValueRollback>
#include <QStandardItemModel>
#include <QTreeView>
#include <QVBoxLayout>

namespace passlens::ui {

namespace {

class TooltipModel : public QStandardItemModel {
public:
    using QStandardItemModel::QStandardItemModel;

    [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override {
        const QVariant own = QStandardItemModel::data(index, role);
        return role == Qt::ToolTipRole && !own.isValid() ? tooltip(index.data().toString()) : own;
    }
};

} // namespace

DetailPanel::DetailPanel(Workspace& workspace, const QStringList& headers, QAbstractItemModel* other)
    : workspace_(workspace), model_(new TooltipModel(this)), view_(makeTree(headers.front())) {
    model_->setHorizontalHeaderLabels(headers);
    view_->setModel(other == nullptr ? model_ : other);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(view_);
    const auto chosen = [this](const QModelIndex& index) {
        if (updating_ || !index.isValid())
            return;
        const QScopedValueRollback guard(updating_, true);
        choose(index.siblingAtColumn(0));
    };
    connect(view_, &QTreeView::clicked, this, chosen);
    // A view that gains the focus makes its first row current without selecting it, which is not a choice.
    connect(view_->selectionModel(), &QItemSelectionModel::selectionChanged, this,
            [chosen](const QItemSelection& selected) { chosen(selected.indexes().value(0)); });
    connect(&workspace, &Workspace::selectionChanged, this, &DetailPanel::followSelection);
}

void DetailPanel::setInView(bool isInView) {
    isInView_ = isInView;
    if (isStale_)
        followSelection();
}

void DetailPanel::followSelection() {
    isStale_ = !isInView_;
    if (updating_ || isStale_)
        return;
    const QScopedValueRollback guard(updating_, true);
    showSelection();
}

QList<QStandardItem*> DetailPanel::makeRow(const QStringList& texts) {
    QList<QStandardItem*> row;
    for (const QString& text : texts)
        row << new QStandardItem(text);
    return row;
}

void DetailPanel::clear() {
    model_->removeRows(0, model_->rowCount());
}

QStandardItem* DetailPanel::addCaption(const QString& text) {
    QStandardItem* caption = makeRow({text}).front();
    caption->setForeground(mutedText());
    caption->setSelectable(false);
    model_->appendRow(caption);
    view_->setFirstColumnSpanned(caption->row(), {}, true);
    return caption;
}

} // namespace passlens::ui
