// The inlined-at chain of the selected instruction, before and after.
#include "widgets/details/detail_panel.h"

#include "widgets/common/appearance.h"
#include "widgets/common/text.h"

#include <QHeaderView>
#include <QStandardItemModel>
#include <QTreeView>

namespace passlens::ui {
namespace {

constexpr int kFileRole = Qt::UserRole;
constexpr int kLineRole = Qt::UserRole + 1;

} // namespace

ChainPanel::ChainPanel(Workspace& workspace) : DetailPanel(workspace, {"Inlined at", "Line"}) {
    view_->setRootIsDecorated(false);
    view_->setItemsExpandable(false);
    view_->setIndentation(view_->indentation() / 2);
    view_->header()->setStretchLastSection(false);
    view_->header()->setSectionResizeMode(0, QHeaderView::Stretch);
    view_->header()->setSectionResizeMode(1, QHeaderView::ResizeToContents);
}

void ChainPanel::choose(const QModelIndex& index) {
    if (index.data(kLineRole).toUInt() != 0)
        workspace_.showSourceLine(index.data(kFileRole).toString().toStdString(), index.data(kLineRole).toUInt());
}

void ChainPanel::showSelection() {
    clear();
    const Point& point = workspace_.selection().point;
    const StagePair& pair = workspace_.pair();
    if (point == kNowhere) {
        addCaption(tr("Nothing selected"));
    } else if (pair.side(Before) == nullptr) {
        addChain(After, model_->invisibleRootItem());
    } else if (point[Before] != kNone && point[After] != kNone &&
               pair.side(Before)->keys.location(point[Before]) == pair.side(After)->keys.location(point[After])) {
        addChain(After, addCaption(tr("The same before and after")));
    } else {
        addChain(Before, addCaption(workspace_.titleOf(Before) + (point[Before] == kNone ? tr(" (not there)") : "")));
        addChain(After, addCaption(workspace_.titleOf(After) + (point[After] == kNone ? tr(" (removed)") : "")));
    }
    view_->expandAll();
}

void ChainPanel::addChain(Side side, QStandardItem* heading) {
    const Index instruction = workspace_.selection().point[side];
    if (instruction == kNone)
        return;
    const Snapshot& snapshot = workspace_.pair().side(side)->snapshot;
    const std::vector<StackFrame> stack = stackOf(snapshot, snapshot.instructions[instruction].location);
    if (stack.empty())
        heading->appendRow(makeRow({tr("no scope"), tr("none")}));
    for (const StackFrame& frame : stack) {
        const QString name = frame.scope == kNone ? tr("no scope") : toQt(snapshot.functionNameOf(frame.scope));
        const QString path = toQt(snapshot.pathOf(frame.at.file));
        const QString line =
            frame.at.line == 0 ? tr("none")
                               : toQt(concat(frame.at.line, frame.at.column == 0 ? "" : concat(':', frame.at.column)));
        const QList<QStandardItem*> row =
            makeRow({snapshot.isGenerated(frame.scope) ? tr("%1 (generated)").arg(name) : name, line});
        row[0]->setData(path, kFileRole);
        row[0]->setData(frame.at.line, kLineRole);
        for (QStandardItem* cell : row) {
            cell->setToolTip(tooltip(row[0]->text() + '\n' + path + ':' + line));
            if (snapshot.isGenerated(frame.scope))
                cell->setForeground(mutedText());
        }
        heading->appendRow(row);
    }
}

} // namespace passlens::ui
