// What the panels of scopes, chains and variables share: a tree, filled from the selection, that can change it.
#pragma once

#include "core/analysis/variable_view.h"
#include "widgets/common/workspace.h"

#include <QSet>
#include <QWidget>

class QAbstractItemModel;
class QStandardItem;
class QStandardItemModel;
class QTreeView;

namespace passlens::ui {

class ScopeModel;

class DetailPanel : public QWidget {
    Q_OBJECT

public:
    /// A panel that is closed, or behind another, does not follow the selection until it comes into view.
    void setInView(bool isInView);

protected:
    /// It shows `model_`, unless it is given another.
    DetailPanel(Workspace& workspace, const QStringList& headers, QAbstractItemModel* other = nullptr);

    /// The user chose a row; `index` is in its first column.
    virtual void choose(const QModelIndex& index) = 0;
    virtual void showSelection() {}

    /// Each cell has its text as its tooltip.
    static QList<QStandardItem*> makeRow(const QStringList& texts);
    void clear();
    /// A grey line across all columns.
    QStandardItem* addCaption(const QString& text);

    Workspace& workspace_;
    QStandardItemModel* model_;
    QTreeView* view_;
    bool updating_ = false; ///< Set while the panel and the selection are being brought into line.

private:
    void followSelection();

    bool isInView_ = false;
    bool isStale_ = false;
};

class ScopePanel : public DetailPanel {
    Q_OBJECT

public:
    explicit ScopePanel(Workspace& workspace);

private:
    void choose(const QModelIndex& index) override;
    void showSelection() override;

    ScopeModel* scopes_;
};

class ChainPanel : public DetailPanel {
    Q_OBJECT

public:
    explicit ChainPanel(Workspace& workspace);

private:
    void choose(const QModelIndex& index) override;
    void showSelection() override;
    void addChain(Side side, QStandardItem* heading);
};

class VariablePanel : public DetailPanel {
    Q_OBJECT

public:
    explicit VariablePanel(Workspace& workspace);

private:
    void choose(const QModelIndex& index) override;
    void showSelection() override;
    void addVariable(QStandardItem* parent, const VariableNode& node, const QString& path);

    QSet<QString> expanded_; // Kept from one instruction to the next.
};

} // namespace passlens::ui
