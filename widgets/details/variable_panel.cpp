// The variables in scope at the selected instruction, piece by piece, with their locations before and after.
#include "widgets/details/detail_panel.h"

#include "widgets/common/appearance.h"
#include "widgets/common/text.h"

#include <QHeaderView>
#include <QStandardItemModel>
#include <QTreeView>

namespace passlens::ui {
namespace {

constexpr int kIdRole = Qt::UserRole;
constexpr int kPathRole = Qt::UserRole + 1;
constexpr int kBeforeColumn = 2;
constexpr int kAfterColumn = 3;

} // namespace

VariablePanel::VariablePanel(Workspace& workspace) : DetailPanel(workspace, {"Variables", "Type", "Before", "After"}) {
    view_->setColumnWidth(0, fontMetrics().horizontalAdvance(u'0') * 17);
    view_->setColumnWidth(1, fontMetrics().horizontalAdvance(u'0') * 7);
    view_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    view_->header()->setStretchLastSection(false);
    view_->header()->setTextElideMode(Qt::ElideRight);
    for (const int column : {kBeforeColumn, kAfterColumn})
        view_->header()->setSectionResizeMode(column, QHeaderView::Stretch);
    connect(view_, &QTreeView::expanded, this,
            [this](const QModelIndex& index) { expanded_.insert(index.data(kPathRole).toString()); });
    connect(view_, &QTreeView::collapsed, this,
            [this](const QModelIndex& index) { expanded_.remove(index.data(kPathRole).toString()); });
}

void VariablePanel::choose(const QModelIndex& index) {
    workspace_.selectVariable(index.data(kIdRole).toULongLong());
}

void VariablePanel::showSelection() {
    clear();
    const bool hasBefore = workspace_.pair().side(Before) != nullptr;
    view_->setColumnHidden(kBeforeColumn, !hasBefore);
    for (const auto& [column, side] : {std::pair(kBeforeColumn, Before), {kAfterColumn, After}}) {
        model_->horizontalHeaderItem(column)->setText(hasBefore ? workspace_.titleOf(side) : tr("Location"));
        model_->horizontalHeaderItem(column)->setToolTip(tooltip(workspace_.titleOf(side)));
    }
    const Point point = workspace_.pair().completed(workspace_.selection().point);
    QModelIndex chosen;
    for (const FrameVariables& frame : variablesAt(workspace_.pair(), point)) {
        QStandardItem* heading = addCaption(toQt(frame.function));
        for (const VariableNode& variable : frame.variables) {
            addVariable(heading, variable, toQt(frame.function) + '/');
            if (variable.id != 0 && variable.id == workspace_.selection().variable)
                chosen = heading->child(heading->rowCount() - 1)->index();
        }
        view_->expand(heading->index());
    }
    if (model_->rowCount() == 0)
        addCaption(point == kNowhere ? tr("No instruction is selected") : tr("No variable is in scope here"));
    view_->setCurrentIndex(chosen);
    view_->scrollTo(chosen.isValid() ? chosen : model_->index(0, 0));
}

void VariablePanel::addVariable(QStandardItem* parent, const VariableNode& node, const QString& path) {
    const QString ownPath = path + toQt(node.name);
    const QList<QStandardItem*> row = makeRow({toQt(node.name), toQt(node.type), toQt(node.location[Before]),
                                               (node.lost ? "✖ " : "") + toQt(node.location[After])});
    row[0]->setData(QVariant::fromValue<qulonglong>(node.id), kIdRole);
    row[0]->setData(ownPath, kPathRole);
    row[1]->setForeground(mutedText());
    if (node.lost)
        row[kAfterColumn]->setForeground(severityColour(Severity::Error));
    parent->appendRow(row);
    for (const VariableNode& part : node.parts)
        addVariable(row[0], part, ownPath);
    // When only some parts were lost, the user wants to see which.
    if (expanded_.contains(ownPath) || (node.lost && !std::ranges::all_of(node.parts, &VariableNode::lost)))
        view_->expand(row[0]->index());
}

} // namespace passlens::ui
