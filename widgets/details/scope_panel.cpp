// The scope tree, with the number of instructions in each scope before and after.
#include "widgets/details/detail_panel.h"

#include "widgets/common/appearance.h"
#include "widgets/common/text.h"

#include <QHeaderView>
#include <QScopedValueRollback>
#include <QStandardItemModel>
#include <QTreeView>

namespace passlens::ui {

ScopePanel::ScopePanel(Workspace& workspace) : DetailPanel(workspace, {"Scopes", "Before", "After"}) {
    view_->header()->setStretchLastSection(false);
    view_->header()->setSectionResizeMode(0, QHeaderView::Stretch);
    for (const int column : {1, 2}) {
        model_->horizontalHeaderItem(column)->setToolTip(tr("Instructions in the scope, inlined calls included"));
        view_->header()->resizeSection(column, view_->header()->sectionSizeHint(column));
    }
    connect(&workspace, &Workspace::pairChanged, this, &ScopePanel::showPair);
    connect(&workspace, &Workspace::selectionChanged, this, &ScopePanel::showSelection);
}

void ScopePanel::choose(const QModelIndex& index) {
    if (index.data(Qt::UserRole).isValid())
        workspace_.selectScope(index.data(Qt::UserRole).toInt());
}

void ScopePanel::showPair() {
    const QScopedValueRollback guard(updating_, true);
    clear();
    items_.clear();
    // Rows join the model last, so that it has one change to announce for each tree and not for each node.
    QList<QList<QStandardItem*>> roots;
    for (const ScopeNode& node : workspace_.scopes().nodes) {
        const auto amount = [&node](Side side) {
            return node.instructions[side] == 0 ? QString("–") : QString::number(node.instructions[side]);
        };
        const QList<QStandardItem*> row = makeRow({toQt(node.label), amount(Before), amount(After)});
        row[0]->setData(count(items_), Qt::UserRole);
        for (QStandardItem* cell : row.mid(1))
            cell->setTextAlignment(Qt::AlignRight | Qt::AlignVCenter);
        if (node.instructions[After] == 0)
            row[0]->setForeground(mutedText());
        if (node.parent == kNone)
            roots << row;
        else
            items_[node.parent]->appendRow(row);
        items_.push_back(row[0]);
    }
    for (const QList<QStandardItem*>& row : roots)
        model_->appendRow(row);
    if (items_.empty())
        addCaption(tr("The module has no scopes"));
    view_->setColumnHidden(1, workspace_.pair().side(Before) == nullptr);
}

void ScopePanel::showSelection() {
    if (updating_)
        return;
    const QScopedValueRollback guard(updating_, true);
    Index node = kNone;
    for (const Side side : kSides)
        if (const Index instruction = workspace_.selection().point[side];
            instruction != kNone && workspace_.scopes().ofInstruction[side][instruction] != kNone)
            node = workspace_.scopes().ofInstruction[side][instruction];
    if (workspace_.selection().scope != kNone)
        node = workspace_.selection().scope;
    view_->setCurrentIndex(node == kNone ? QModelIndex() : items_[node]->index());
    view_->scrollTo(view_->currentIndex());
}

} // namespace passlens::ui
