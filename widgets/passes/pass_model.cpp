#include "widgets/passes/pass_model.h"

#include "core/report/summary.h"
#include "widgets/common/appearance.h"
#include "widgets/common/text.h"

#include <algorithm>

namespace passlens::ui {
namespace {

constexpr std::array kSeverities{Severity::Error, Severity::Warning, Severity::Note};

} // namespace

void PassModel::rebuild(bool forgetUnfolded) {
    beginResetModel();
    if (forgetUnfolded)
        unfolded_.clear();
    rows_.clear();
    const Trace& trace = workspace_.trace();
    std::vector<std::array<Index, 3>> causes(trace.stages.size());
    for (const FindingGroup& group : trace.groups) {
        std::set<Index> stageIndices; // The most serious findings come first.
        for (const Index index : group.findings) {
            const Finding& finding = trace.findings[index];
            // In a comparison, one that went is the first side's.
            const Index stageIndex = trace.info.isComparison && finding.healedAt ? 0 : finding.stageIndex;
            if (!finding.isMisreading() && stageIndices.insert(stageIndex).second)
                ++causes[stageIndex].at(static_cast<std::size_t>(finding.severity));
        }
    }
    bool inUnfoldedStretch = false;
    for (Index stageIndex = 0; stageIndex < count(trace.stages); ++stageIndex) {
        const bool isQuiet = !trace.stages[stageIndex].changed && causes[stageIndex] == std::array<Index, 3>{};
        inUnfoldedStretch = isQuiet && (inUnfoldedStretch || unfolded_.contains(stageIndex));
        if (!folding_ || !isQuiet || inUnfoldedStretch)
            rows_.push_back({stageIndex, 0, causes[stageIndex]});
        else if (rows_.back().folded > 0)
            ++rows_.back().folded;
        else
            rows_.push_back({stageIndex, 1, {}});
    }
    endResetModel();
}

void PassModel::setFolding(bool folding) {
    folding_ = folding;
    if (workspace_.isOpen())
        rebuild(true);
}

void PassModel::unfold(Index stageIndex) {
    unfolded_.insert(stepAt(rowOf(stageIndex)));
    rebuild(false);
}

int PassModel::rowOf(Index stageIndex) const {
    return static_cast<int>(std::ranges::upper_bound(rows_, stageIndex, {}, &Entry::stageIndex) - rows_.begin()) - 1;
}

bool PassModel::canBeLeftOut(const QModelIndex& index) const {
    if (!index.isValid() || index.column() != Name || isFolded(index.row()))
        return false;
    const RunInfo& info = workspace_.trace().info;
    const Stage& stage = workspace_.trace().stages[stepAt(index.row())];
    return (stage.kind == Stage::Kind::Pass || stage.kind == Stage::Kind::Failed) &&
           stage.work == Stage::Work::External && !stage.isRealResult && info.optimiser.ran() && !info.isSaved &&
           !info.isComparison;
}

Qt::ItemFlags PassModel::flags(const QModelIndex& index) const {
    return QAbstractTableModel::flags(index).setFlag(Qt::ItemIsUserCheckable, canBeLeftOut(index));
}

bool PassModel::setData(const QModelIndex& index, const QVariant& /*value*/, int role) {
    if (role == Qt::CheckStateRole && canBeLeftOut(index))
        Q_EMIT unticked(workspace_.trace().stages[stepAt(index.row())].pass);
    return false; // The row goes once the pipeline has been run again.
}

QVariant PassModel::data(const QModelIndex& index, int role) const {
    if (role == Qt::CheckStateRole)
        return canBeLeftOut(index) ? QVariant(Qt::Checked) : QVariant();
    const Entry& entry = rows_[index.row()];
    if (entry.folded == 0)
        return stageData(entry, index.column(), role);
    if (role == Qt::DisplayRole && index.column() == Name)
        return toQt(concat("      ▸ ", entry.folded, " unchanged"));
    if (role == Qt::ForegroundRole)
        return mutedText();
    if (role != Qt::ToolTipRole)
        return {};
    std::vector<std::string> names;
    for (const Stage& stage : std::span(workspace_.trace().stages).subspan(entry.stageIndex, entry.folded))
        names.push_back(concat(stage.number, ' ', stage.pass));
    return tooltip(toQt("Click to list these:\n" + join(names, "\n")));
}

QVariant PassModel::stageData(const Entry& entry, int column, int role) const {
    const Stage& stage = workspace_.trace().stages[entry.stageIndex];
    const auto* const worst = std::ranges::find_if(
        kSeverities, [&](Severity severity) { return entry.causes.at(static_cast<std::size_t>(severity)) > 0; });
    const std::optional<double>& share = column == Lines ? stage.lineCoverage : stage.variableCoverage;
    if (role == Qt::ToolTipRole) {
        std::string text = concat(describe(stage), stage.failure.empty() ? "" : ": ", stage.failure,
                                  "\nLines that still have code: ", percent(stage.lineCoverage),
                                  "\nVariable coverage: ", percent(stage.variableCoverage));
        for (const Severity severity : kSeverities)
            if (const Index causes = entry.causes.at(static_cast<std::size_t>(severity)); causes > 0)
                text += '\n' + counted(causes, nameOf(severity));
        return tooltip(toQt(text));
    }
    if (role == Qt::DisplayRole && column == Name) {
        const QString number = stage.kind == Stage::Kind::Reload ? QString() : QString::number(stage.number);
        const QString pin = entry.stageIndex == workspace_.selection().pinnedStage ? "(pinned) " : "";
        return number.rightJustified(2, QChar(0x2007)) + "  " + pin +
               toQt(concat(stage.pass, stage.subject.empty() ? "" : " · ",
                           stage.subject)); // Padded with spaces as wide as digits.
    }
    if (column == Badges && worst != kSeverities.end()) {
        if (role == Qt::DisplayRole)
            return severityMark(*worst) + QString::number(entry.causes.at(static_cast<std::size_t>(*worst)));
        if (role == Qt::ForegroundRole)
            return severityColour(*worst);
    }
    if (column >= Lines && share && (role == Qt::DisplayRole || role == kShareRole))
        return role == kShareRole ? QVariant(*share) : toQt(percent(share)).chopped(1);
    return role == Qt::ForegroundRole && !stage.changed && stage.failure.empty() ? mutedText() : QVariant();
}

QVariant PassModel::headerData(int section, Qt::Orientation orientation, int role) const {
    static const QStringList kTitles{"Pass", "", "Lines", "Vars"};
    static const QStringList kTips{"", "Findings that this pass caused",
                                   "Percent of stage 0's source lines that still have code",
                                   "Percent of stage 0's variable locations that remain, counted in source lines"};
    if (orientation != Qt::Horizontal || (role != Qt::DisplayRole && role != Qt::ToolTipRole))
        return {};
    return (role == Qt::DisplayRole ? kTitles : kTips).value(section);
}

} // namespace passlens::ui
