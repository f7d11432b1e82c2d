// The aligned rows of the selected pair: Before in column 0, After in column 1.
#pragma once

#include "core/analysis/instruction_text.h"
#include "widgets/common/workspace.h"

#include <QAbstractTableModel>

namespace passlens::ui {

class ListingModel : public QAbstractTableModel {
    Q_OBJECT

public:
    explicit ListingModel(const Workspace& workspace, QObject* parent)
        : QAbstractTableModel(parent), workspace_(workspace) {}

    void rebuild();
    [[nodiscard]] std::string textAt(int row, Side side, InstructionText::Length length) const;

    [[nodiscard]] int rowCount(const QModelIndex& parent) const override { return parent.isValid() ? 0 : rows_; }
    [[nodiscard]] int columnCount(const QModelIndex& parent) const override { return parent.isValid() ? 0 : 2; }
    [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;

private:
    const Workspace& workspace_;
    int rows_ = 0;
};

/// "+" and "added"
std::pair<QString, QString> markAndNameOf(Row::Change change);

} // namespace passlens::ui
