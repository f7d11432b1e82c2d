#include "widgets/changes/change_panel.h"

#include "widgets/common/appearance.h"
#include "widgets/common/text.h"

#include <QScopedValueRollback>
#include <QStandardItemModel>
#include <QTreeView>

namespace passlens::ui {
namespace {

constexpr int kStepRole = Qt::UserRole;
constexpr int kEditRole = Qt::UserRole + 1;

} // namespace

ChangePanel::ChangePanel(Workspace& workspace)
    : DetailPanel(workspace, {"Changes", "Stage", "Where", "Variable", "Reason"}) {
    view_->setRootIsDecorated(false);
    for (const auto& [column, characters] : {std::pair(0, 11), {1, 20}, {2, 24}, {3, 24}})
        view_->setColumnWidth(column, fontMetrics().horizontalAdvance(u'0') * characters);
    connect(&workspace, &Workspace::traceChanged, this, &ChangePanel::showTrace);
}

void ChangePanel::showTrace() {
    const QScopedValueRollback guard(updating_, true);
    clear();
    const std::vector<Stage>& stages = workspace_.trace().stages;
    for (Index step = 0; step < count(stages); ++step) {
        for (Index index = 0; index < count(stages[step].edits); ++index) {
            const Edit& edit = stages[step].edits[index];
            const bool dropped = edit.kind == Edit::Kind::Dropped;
            const QList<QStandardItem*> row = makeRow(
                {dropped ? tr("− dropped") : tr("~ changed"), toQt(concat(stages[step].number, ' ', stages[step].pass)),
                 toQt(concat(fileName(edit.file), edit.line == 0 ? "" : concat(':', edit.line))),
                 toQt(edit.variable.empty() || edit.function.empty() ? edit.variable
                                                                     : concat(edit.variable, " of ", edit.function)),
                 toQt(edit.reason)});
            row[0]->setForeground(dropped ? severityColour(Severity::Warning) : goodColour());
            row[0]->setData(step, kStepRole);
            row[0]->setData(index, kEditRole);
            model_->appendRow(row);
        }
    }
    if (model_->rowCount() == 0)
        addCaption(
            workspace_.trace().generated
                ? tr("Nothing was dropped or mended.")
                : tr("After a conversion or repair from the Convert menu, this lists what it changed and dropped."));
}

void ChangePanel::choose(const QModelIndex& index) {
    if (!index.data(kStepRole).isValid())
        return;
    const Index step = index.data(kStepRole).toInt();
    const Edit& edit = workspace_.trace().stages[step].edits[index.data(kEditRole).toInt()];
    workspace_.selectStep(step);
    if (edit.line != 0)
        workspace_.selectSourceLine(edit.file, edit.line);
}

} // namespace passlens::ui
