// Findings under their causes, filtered.
#pragma once

#include "widgets/common/workspace.h"

#include <QAbstractItemModel>

namespace passlens::ui {

class FindingModel : public QAbstractItemModel {
    Q_OBJECT

public:
    enum Column : std::uint8_t { Message, Where, Pass, CheckId, Columns };

    explicit FindingModel(const Workspace& workspace, QObject* parent)
        : QAbstractItemModel(parent), workspace_(workspace) {}

    void rebuild(const QString& filter, Severity least);

    /// For a cause, the finding that explains it best.
    [[nodiscard]] Index findingAt(const QModelIndex& index) const;
    /// The row of the finding, or of its cause if it stands for that. Invalid if it is filtered out.
    [[nodiscard]] QModelIndex indexOf(Index finding) const;
    /// In the order shown.
    [[nodiscard]] std::vector<Index> shownFindings() const;

    [[nodiscard]] QModelIndex index(int row, int column, const QModelIndex& parent) const override;
    [[nodiscard]] QModelIndex parent(const QModelIndex& child) const override;
    [[nodiscard]] int rowCount(const QModelIndex& parent) const override;
    [[nodiscard]] int columnCount(const QModelIndex& /*parent*/) const override { return Columns; }
    [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;
    [[nodiscard]] QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    [[nodiscard]] QString textOf(const QModelIndex& index) const;

    const Workspace& workspace_;
    std::vector<FindingGroup> groups_;
};

} // namespace passlens::ui
