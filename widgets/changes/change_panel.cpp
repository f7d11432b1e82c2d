#include "widgets/changes/change_panel.h"

#include "widgets/common/appearance.h"
#include "widgets/common/text.h"

#include <QScopedValueRollback>
#include <QStandardItemModel>
#include <QTreeView>

namespace passlens::ui {
namespace {

constexpr int kStageRole = Qt::UserRole;
constexpr int kEditRole = Qt::UserRole + 1;

} // namespace

ChangePanel::ChangePanel(Workspace& workspace)
    : DetailPanel(workspace, {"Changes", "Stage", "Where", "Variable", "Reason"}) {
    view_->setRootIsDecorated(false);
    for (const auto& [column, characters] : {std::pair(0, 14), {1, 20}, {2, 24}, {3, 24}})
        view_->setColumnWidth(column, fontMetrics().horizontalAdvance(u'0') * characters);
    connect(&workspace, &Workspace::traceChanged, this, &ChangePanel::showTrace);
}

void ChangePanel::showTrace() {
    const QScopedValueRollback guard(updating_, true);
    clear();
    const std::vector<Stage>& stages = workspace_.trace().stages;
    for (Index stageIndex = 0; stageIndex < count(stages); ++stageIndex) {
        for (Index index = 0; index < count(stages[stageIndex].edits); ++index) {
            const Edit& edit = stages[stageIndex].edits[index];
            const bool dropped = edit.kind == Edit::Kind::Dropped || edit.kind == Edit::Kind::NotRestored;
            const QList<QStandardItem*> row = makeRow(
                {QStringList{tr("~ changed"), tr("− dropped"), tr("+ restored"), tr("· not restored")}.at(
                     static_cast<int>(edit.kind)),
                 toQt(concat(stages[stageIndex].number, ' ', stages[stageIndex].pass)),
                 toQt(concat(fileName(edit.file), edit.line == 0 ? "" : concat(':', edit.line))),
                 toQt(edit.variable.empty() || edit.function.empty() ? edit.variable
                                                                     : concat(edit.variable, " of ", edit.function)),
                 toQt(edit.reason)});
            row[0]->setForeground(dropped ? severityColour(Severity::Warning) : goodColour());
            row[0]->setData(stageIndex, kStageRole);
            row[0]->setData(index, kEditRole);
            model_->appendRow(row);
        }
    }
    if (model_->rowCount() == 0)
        addCaption(workspace_.trace().generated ? tr("Nothing was changed or dropped.")
                                                : tr("After a conversion or repair from the Convert menu, this lists "
                                                     "what it restored, changed and dropped."));
}

void ChangePanel::choose(const QModelIndex& index) {
    if (!index.data(kStageRole).isValid())
        return;
    const Index stageIndex = index.data(kStageRole).toInt();
    const Edit& edit = workspace_.trace().stages[stageIndex].edits[index.data(kEditRole).toInt()];
    workspace_.selectStage(stageIndex);
    if (edit.line != 0)
        workspace_.selectSourceLine(edit.file, edit.line);
}

} // namespace passlens::ui
