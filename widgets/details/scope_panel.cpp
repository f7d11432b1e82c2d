// The scope tree, with the number of instructions in each scope before and after.
#include "widgets/details/detail_panel.h"

#include "widgets/common/appearance.h"
#include "widgets/common/text.h"

#include <QHeaderView>
#include <QScopedValueRollback>
#include <QStandardItemModel>
#include <QTreeView>

namespace passlens::ui {

ScopePanel::ScopePanel(Workspace& workspace) : DetailPanel(workspace, {"Scopes", "Size"}) {
    view_->header()->setStretchLastSection(false);
    view_->header()->setSectionResizeMode(0, QHeaderView::Stretch);
    view_->setColumnWidth(1, fontMetrics().horizontalAdvance("000→000   "));
    view_->setIndentation(view_->indentation() * 3 / 4);
    model_->horizontalHeaderItem(0)->setToolTip(
        tr("Functions, their blocks, and the calls inlined in them, each at its line"));
    model_->horizontalHeaderItem(1)->setToolTip(tr("Instructions in the scope, before → after"));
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
        const bool differs =
            workspace_.pair().side(Before) != nullptr && node.instructions[Before] != node.instructions[After];
        const QList<QStandardItem*> row =
            makeRow({toQt(node.label),
                     toQt(concat(differs ? concat(node.instructions[Before], "→") : "", node.instructions[After]))});
        row[0]->setData(count(items_), Qt::UserRole);
        row[1]->setTextAlignment(Qt::AlignRight | Qt::AlignVCenter);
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
