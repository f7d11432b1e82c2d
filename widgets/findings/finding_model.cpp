#include "widgets/findings/finding_model.h"

#include "core/report/summary.h"
#include "widgets/common/appearance.h"
#include "widgets/common/text.h"

#include <QPainter>
#include <QPalette>
#include <QPixmap>

namespace passlens::ui {
namespace {

/// The internal id of a cause's row. A finding's is its cause's row plus one.
constexpr quintptr kTopLevel = 0;

QPixmap severityIcon(Severity severity) {
    constexpr int kSize = 14;
    constexpr int kScale = 3; // Sharp on any screen.
    QPixmap icon(kSize * kScale, kSize * kScale);
    icon.setDevicePixelRatio(kScale);
    icon.fill(Qt::transparent);
    QPainter painter(&icon);
    // On a disc, so that it can be told from a selected row.
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(Qt::NoPen);
    painter.setBrush(QPalette().base());
    painter.drawEllipse(0, 0, kSize, kSize);
    painter.setPen(severityColour(severity));
    painter.drawText(QRect(0, 0, kSize, kSize), Qt::AlignCenter, severityMark(severity));
    return icon;
}

} // namespace

void FindingModel::rebuild(const QString& filter, Severity least) {
    beginResetModel();
    const Trace& trace = workspace_.trace();
    groups_ = trace.groups;
    const QStringList words = filter.split(u' ', Qt::SkipEmptyParts);
    const auto isHidden = [&](Index index) {
        const Finding& finding = trace.findings[index];
        const QString text = words.isEmpty() ? QString()
                                             : toQt(concat(finding.message, ' ', finding.check, ' ', finding.pass, ' ',
                                                           finding.file, ':', finding.line, ' ', finding.inlinedAt));
        return finding.severity > least || std::ranges::any_of(words, [&](const QString& word) {
                   return !text.contains(word, Qt::CaseInsensitive);
               });
    };
    for (FindingGroup& group : groups_)
        std::erase_if(group.findings, isHidden);
    std::erase_if(groups_, [](const FindingGroup& group) { return group.findings.empty(); });
    endResetModel();
}

Index FindingModel::findingAt(const QModelIndex& index) const {
    return index.internalId() == kTopLevel ? groups_[index.row()].findings.front()
                                           : groups_[index.internalId() - 1].findings[index.row()];
}

QModelIndex FindingModel::indexOf(Index finding) const {
    for (int row = 0; row < count(groups_); ++row) {
        const std::vector<Index>& findings = groups_[row].findings;
        if (const auto position = static_cast<int>(std::ranges::find(findings, finding) - findings.begin());
            position < count(findings))
            return position == 0 ? index(row, 0, {}) : index(position, 0, index(row, 0, {}));
    }
    return {};
}

std::vector<Index> FindingModel::shownFindings() const {
    std::vector<Index> shown;
    for (const FindingGroup& group : groups_)
        shown.insert(shown.end(), group.findings.begin(), group.findings.end());
    return shown;
}

QModelIndex FindingModel::index(int row, int column, const QModelIndex& parent) const {
    return hasIndex(row, column, parent)
               ? createIndex(row, column, parent.isValid() ? static_cast<quintptr>(parent.row()) + 1 : kTopLevel)
               : QModelIndex();
}

QModelIndex FindingModel::parent(const QModelIndex& child) const {
    return !child.isValid() || child.internalId() == kTopLevel
               ? QModelIndex()
               : createIndex(static_cast<int>(child.internalId() - 1), 0, kTopLevel);
}

int FindingModel::rowCount(const QModelIndex& parent) const {
    if (!parent.isValid())
        return count(groups_);
    const bool isCause = parent.internalId() == kTopLevel && parent.column() == 0;
    return isCause && groups_[parent.row()].findings.size() > 1 ? count(groups_[parent.row()].findings) : 0;
}

QString FindingModel::textOf(const QModelIndex& index) const {
    const Finding& finding = workspace_.trace().findings[findingAt(index)];
    const int members = rowCount(index.siblingAtColumn(0));
    switch (index.column()) {
    case Message:
        return toQt(concat(members > 0 ? concat(members, "×  ") : "", finding.message,
                           members > 0 || finding.inlinedAt.empty() ? "" : concat(" (", finding.inlinedAt, ')')));
    case Where:
        return toQt(concat(finding.line == 0 ? "" : concat(finding.line, " in "), fileName(finding.file)));
    case Pass:
        if (finding.isMisreading())
            return tr("none: the debugger");
        return toQt(concat(finding.pass == kReloadPass ? "" : concat(finding.stage, ' '), finding.pass,
                           finding.mayBeOlder ? ", or earlier" : ""));
    default:
        return toQt(finding.check);
    }
}

QVariant FindingModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid())
        return {};
    const Finding& finding = workspace_.trace().findings[findingAt(index)];
    if (role == Qt::DisplayRole)
        return textOf(index);
    if (role == Qt::ToolTipRole)
        return tooltip(textOf(index) +
                       toQt(finding.healedAt ? concat("\n(", healingOf(finding, workspace_.trace()), ')') : ""));
    if (role == Qt::DecorationRole && index.column() == Message)
        return severityIcon(finding.severity);
    return role == Qt::ForegroundRole && finding.healedAt ? mutedText() : QVariant();
}

QVariant FindingModel::headerData(int section, Qt::Orientation orientation, int role) const {
    static const QStringList kTitles{"Finding, by cause", "Line", "Pass at fault", "Check"};
    return orientation == Qt::Horizontal && role == Qt::DisplayRole ? kTitles.value(section) : QVariant();
}

} // namespace passlens::ui
