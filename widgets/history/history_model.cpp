#include "widgets/history/history_model.h"

#include "core/report/summary.h"
#include "widgets/common/appearance.h"
#include "widgets/common/text.h"

#include <QRegularExpression>
#include <QSize>

namespace passlens::ui {
namespace {

QString titleOf(const VariableHistory& variable) {
    return toQt(concat(variable.name, " in ", variable.function,
                       variable.inlinedAt.empty() ? "" : concat("  (", variable.inlinedAt, ')')));
}

/// "uv in shade (25 > 12)": the lines of the calls are what tells its copies apart.
QString shortTitleOf(const VariableHistory& variable) {
    static const QRegularExpression kCaller(R"((?<=^| > ).*? line )");
    return toQt(concat(variable.name, " in ", variable.function)) +
           (variable.inlinedAt.empty() ? "" : " (" + toQt(variable.inlinedAt).remove(kCaller) + ')');
}

double changeAt(const VariableHistory& variable, Index stageIndex) {
    return stageIndex == 0 ? 0 : variable.coverage[stageIndex] - variable.coverage[stageIndex - 1];
}

/// A long name on two lines.
QString folded(QString pass) {
    constexpr qsizetype kLongestLine = 14;
    const qsizetype hyphen = pass.indexOf(u'-', (pass.size() / 2) - 2);
    return pass.size() > kLongestLine && hyphen > 0 ? pass.insert(hyphen + 1, u'\n') : pass;
}

} // namespace

void HistoryModel::rebuild(const QString& filter, bool lossesOnly) {
    beginResetModel();
    const Trace& trace = workspace_.trace();
    rows_.clear();
    stageIndices_.clear();
    for (Index row = 0; row < count(trace.variables); ++row) {
        const VariableHistory& variable = trace.variables[row];
        if ((!lossesOnly || variable.coverage.back() < 1) &&
            (filter.isEmpty() || titleOf(variable).contains(filter, Qt::CaseInsensitive)))
            rows_.push_back(row);
    }
    std::ranges::stable_partition(rows_, [&](Index row) { return trace.variables[row].coverage.back() < 1; });
    for (Index stageIndex = 0; stageIndex < count(trace.stages); ++stageIndex)
        if (stageIndex == 0 ||
            std::ranges::any_of(rows_, [&](Index row) { return changeAt(trace.variables[row], stageIndex) != 0; }))
            stageIndices_.push_back(stageIndex);
    endResetModel();
}

QModelIndex HistoryModel::indexOf(Hash variable, Index stageIndex) const {
    const auto row =
        std::ranges::find(rows_, variable, [this](Index each) { return workspace_.trace().variables[each].id; });
    return index(static_cast<int>(row - rows_.begin()),
                 static_cast<int>(std::ranges::upper_bound(stageIndices_, stageIndex) - stageIndices_.begin()) - 1);
}

QVariant HistoryModel::data(const QModelIndex& index, int role) const {
    const VariableHistory& variable = workspace_.trace().variables[rows_[index.row()]];
    const Index stageIndex = stageIndices_[index.column()];
    const double share = variable.coverage[stageIndex];
    switch (role) {
    case Qt::DisplayRole:
        if (const double change = changeAt(variable, stageIndex); change != 0)
            return (change < 0 ? "▼ " : "▲ ") + toQt(percent(share));
        return stageIndex == 0 ? toQt(percent(share)) : QString();
    case Qt::BackgroundRole:
        return coverageColour(share);
    case Qt::TextAlignmentRole:
        return static_cast<int>(Qt::AlignCenter);
    case Qt::ToolTipRole:
        return tooltip(titleOf(variable) +
                       toQt(concat("\nhas a location on ", percent(share), " of its stage 0 lines\nafter ",
                                   describe(workspace_.trace().stages[stageIndex]))));
    default:
        return {};
    }
}

QVariant HistoryModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (role == Qt::SizeHintRole && orientation == Qt::Vertical)
        return QSize(1, 1); // Its size is fixed, and the view would measure 200 names at each change.
    if (section < 0 || section >= count(orientation == Qt::Vertical ? rows_ : stageIndices_) ||
        (role != Qt::DisplayRole && role != Qt::ToolTipRole))
        return {};
    if (orientation == Qt::Vertical) {
        const VariableHistory& variable = workspace_.trace().variables[rows_[section]];
        return role == Qt::DisplayRole ? shortTitleOf(variable) : tooltip(titleOf(variable));
    }
    const Stage& stage = workspace_.trace().stages[stageIndices_[section]];
    if (role == Qt::ToolTipRole)
        return tooltip(toQt(describe(stage)));
    return stage.kind == Stage::Kind::Reload ? toQt(stage.pass) : folded(toQt(concat(stage.number, ' ', stage.pass)));
}

} // namespace passlens::ui
