// Draws one side of a row: change mark, line, scope, inline depth, the selected variable's life, and the instruction.
#pragma once

#include "widgets/common/workspace.h"

#include <QAbstractItemDelegate>

namespace passlens::ui {

class ListingDelegate : public QAbstractItemDelegate {
    Q_OBJECT

public:
    explicit ListingDelegate(const Workspace& workspace, QObject* parent)
        : QAbstractItemDelegate(parent), workspace_(workspace) {}

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override;
    [[nodiscard]] QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override;

private:
    /// Returns where the instruction's text starts.
    int paintGutter(QPainter& painter, const QStyleOptionViewItem& option, const Row& row, Side side) const;
    void paintLiveness(QPainter& painter, const QRect& strip, Side side, Index instruction) const;

    const Workspace& workspace_;
};

} // namespace passlens::ui
