// The stages of a trace as rows, with each stretch of passes that changed nothing folded into one.
#pragma once

#include "widgets/common/workspace.h"

#include <QAbstractTableModel>

#include <set>

namespace passlens::ui {

class PassModel : public QAbstractTableModel {
    Q_OBJECT

public:
    enum Column : std::uint8_t { Name, Badges, Lines, Variables, Columns };
    /// The coverage of a `Lines` or `Variables` cell, from 0 to 1.
    static constexpr int kShareRole = Qt::UserRole;

    explicit PassModel(const Workspace& workspace, QObject* parent)
        : QAbstractTableModel(parent), workspace_(workspace) {}

    void rebuild(bool forgetUnfolded);
    void setFolding(bool folding);
    /// Gives the stage a row of its own, along with the rest of its stretch.
    void unfold(Index stageIndex);

    /// For a folded row, its first stage.
    [[nodiscard]] Index stepAt(int row) const { return rows_[row].stageIndex; }
    [[nodiscard]] bool isFolded(int row) const { return rows_[row].folded > 0; }
    [[nodiscard]] int rowOf(Index stageIndex) const;

    [[nodiscard]] int rowCount(const QModelIndex& parent) const override { return parent.isValid() ? 0 : count(rows_); }
    [[nodiscard]] int columnCount(const QModelIndex& parent) const override { return parent.isValid() ? 0 : Columns; }
    [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;
    [[nodiscard]] QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
    [[nodiscard]] Qt::ItemFlags flags(const QModelIndex& index) const override;
    bool setData(const QModelIndex& index, const QVariant& value, int role) override;

Q_SIGNALS:
    void unticked(const std::string& pass);

private:
    [[nodiscard]] bool canBeLeftOut(const QModelIndex& index) const;

    struct Entry {
        Index stageIndex = 0;
        Index folded = 0;
        std::array<Index, 3> causes{}; ///< By severity.
    };

    [[nodiscard]] QVariant stageData(const Entry& entry, int column, int role) const;

    const Workspace& workspace_;
    std::vector<Entry> rows_;
    std::set<Index> unfolded_;
    bool folding_ = true;
};

} // namespace passlens::ui
