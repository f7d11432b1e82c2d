#include "widgets/details/scope_model.h"

#include "widgets/common/appearance.h"
#include "widgets/common/text.h"

namespace passlens::ui {
namespace {

Index nodeOf(const QModelIndex& index) {
    return index.isValid() ? static_cast<Index>(index.internalId()) : kNone;
}

} // namespace

void ScopeModel::refresh() {
    if (tree_ == workspace_.scopes())
        return;
    beginResetModel();
    tree_ = workspace_.scopes();
    hasBefore_ = workspace_.pair().side(Before) != nullptr;
    roots_.clear();
    for (Index node = 0; node < count(tree_->nodes); ++node)
        if (tree_->nodes[node].parent == kNone)
            roots_.push_back(node);
    if (roots_.empty())
        roots_.push_back(kNone);
    endResetModel();
}

const std::vector<Index>& ScopeModel::childrenOf(Index node) const {
    return node == kNone ? roots_ : tree_->nodes[node].children;
}

QModelIndex ScopeModel::indexOf(Index node) const {
    if (node == kNone)
        return {};
    const std::vector<Index>& siblings = childrenOf(tree_->nodes[node].parent);
    return createIndex(static_cast<int>(std::ranges::lower_bound(siblings, node) - siblings.begin()), 0,
                       static_cast<quintptr>(node));
}

QModelIndex ScopeModel::index(int row, int column, const QModelIndex& parent) const {
    return hasIndex(row, column, parent)
               ? createIndex(row, column, static_cast<quintptr>(childrenOf(nodeOf(parent))[row]))
               : QModelIndex();
}

QModelIndex ScopeModel::parent(const QModelIndex& child) const {
    return nodeOf(child) == kNone ? QModelIndex() : indexOf(tree_->nodes[nodeOf(child)].parent);
}

int ScopeModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() && (parent.column() != 0 || nodeOf(parent) == kNone) ? 0
                                                                                 : count(childrenOf(nodeOf(parent)));
}

QVariant ScopeModel::data(const QModelIndex& index, int role) const {
    const bool isName = index.column() == 0;
    if (nodeOf(index) == kNone)
        return role == Qt::DisplayRole && isName ? tr("The module has no scopes") : QVariant();
    const ScopeNode& node = tree_->nodes[nodeOf(index)];
    const bool differs = hasBefore_ && node.instructions[Before] != node.instructions[After];
    switch (role) {
    case Qt::DisplayRole:
        return toQt(isName ? node.label
                           : concat(differs ? concat(node.instructions[Before], "→") : "", node.instructions[After]));
    case Qt::ToolTipRole:
        return tooltip(index.data().toString());
    case Qt::TextAlignmentRole:
        return ((isName ? Qt::AlignLeft : Qt::AlignRight) | Qt::AlignVCenter).toInt();
    case Qt::ForegroundRole:
        return isName && node.instructions[After] == 0 ? QVariant(mutedText()) : QVariant();
    case Qt::UserRole:
        return nodeOf(index);
    default:
        return {};
    }
}

QVariant ScopeModel::headerData(int section, Qt::Orientation /*orientation*/, int role) const {
    if (role == Qt::ToolTipRole)
        return section == 0 ? tr("Functions, their blocks, and the calls inlined in them, each at its line")
                            : tr("Instructions in the scope, before → after");
    if (role == Qt::DisplayRole)
        return section == 0 ? tr("Scopes") : tr("Size");
    return {};
}

} // namespace passlens::ui
