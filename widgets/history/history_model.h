// The heat map: a row for each variable instance, losses first, and a column for each stage that changed one.
#pragma once

#include "widgets/common/workspace.h"

#include <QAbstractTableModel>

namespace passlens::ui {

class HistoryModel : public QAbstractTableModel {
    Q_OBJECT

public:
    explicit HistoryModel(const Workspace& workspace, QObject* parent)
        : QAbstractTableModel(parent), workspace_(workspace) {}

    void rebuild(const QString& filter, bool lossesOnly);

    [[nodiscard]] Hash variableAt(int row) const { return workspace_.trace().variables[rows_[row]].id; }
    [[nodiscard]] Index stepAt(int column) const { return stageIndices_[column]; }
    [[nodiscard]] QModelIndex indexOf(Hash variable, Index stageIndex) const;

    [[nodiscard]] int rowCount(const QModelIndex& parent) const override { return parent.isValid() ? 0 : count(rows_); }
    [[nodiscard]] int columnCount(const QModelIndex& parent) const override {
        return parent.isValid() ? 0 : count(stageIndices_);
    }
    [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;
    [[nodiscard]] QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    const Workspace& workspace_;
    std::vector<Index> rows_;
    std::vector<Index> stageIndices_;
};

} // namespace passlens::ui
