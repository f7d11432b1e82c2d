// The open pair's scope tree, with no copy of it: a large shader has thousands of scopes.
#pragma once

#include "widgets/common/workspace.h"

#include <QAbstractItemModel>

namespace passlens::ui {

class ScopeModel : public QAbstractItemModel {
    Q_OBJECT

public:
    ScopeModel(const Workspace& workspace, QObject* parent) : QAbstractItemModel(parent), workspace_(workspace) {}

    /// Takes up the open pair, if that is another.
    void refresh();
    [[nodiscard]] QModelIndex indexOf(Index node) const;

    [[nodiscard]] QModelIndex index(int row, int column, const QModelIndex& parent) const override;
    [[nodiscard]] QModelIndex parent(const QModelIndex& child) const override;
    [[nodiscard]] int rowCount(const QModelIndex& parent) const override;
    [[nodiscard]] int columnCount(const QModelIndex& /*parent*/) const override { return 2; }
    /// `Qt::UserRole` is the node.
    [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;
    [[nodiscard]] QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    [[nodiscard]] const std::vector<Index>& childrenOf(Index node) const;

    const Workspace& workspace_;
    std::shared_ptr<const ScopeTree> tree_; // The views may still ask about it while it is being replaced.
    std::vector<Index> roots_;              // Only kNone, for a line that says so, if there are none.
    bool hasBefore_ = false;
};

} // namespace passlens::ui
