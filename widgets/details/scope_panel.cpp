// The scope tree, with the number of instructions in each scope before and after.
#include "widgets/details/detail_panel.h"

#include "widgets/details/scope_model.h"

#include <QHeaderView>
#include <QTreeView>

namespace passlens::ui {

ScopePanel::ScopePanel(Workspace& workspace)
    : DetailPanel(workspace, {"Scopes"}, new ScopeModel(workspace, &workspace)),
      scopes_(static_cast<ScopeModel*>(view_->model())) {
    view_->header()->setStretchLastSection(false);
    view_->header()->setSectionResizeMode(0, QHeaderView::Stretch);
    view_->setColumnWidth(1, fontMetrics().horizontalAdvance("000→000   "));
    view_->setIndentation(view_->indentation() * 3 / 4);
}

void ScopePanel::choose(const QModelIndex& index) {
    if (index.data(Qt::UserRole).isValid())
        workspace_.selectScope(index.data(Qt::UserRole).toInt());
}

void ScopePanel::showSelection() {
    scopes_->refresh();
    Index node = kNone;
    for (const Side side : kSides)
        if (const Index instruction = workspace_.selection().point[side];
            instruction != kNone && workspace_.scopes()->ofInstruction[side][instruction] != kNone)
            node = workspace_.scopes()->ofInstruction[side][instruction];
    if (workspace_.selection().scope != kNone)
        node = workspace_.selection().scope;
    view_->setCurrentIndex(scopes_->indexOf(node));
    view_->scrollTo(view_->currentIndex());
}

} // namespace passlens::ui
