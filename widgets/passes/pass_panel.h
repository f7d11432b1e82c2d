// The list of passes, with coverage bars and badges.
#pragma once

#include <QWidget>

class QTreeView;

namespace passlens::ui {

class PassModel;
class Workspace;

class PassPanel : public QWidget {
    Q_OBJECT

public:
    explicit PassPanel(Workspace& workspace);

    void setFolding(bool folding);
    /// Skips the passes that are folded away.
    void selectNext(bool forwards);

private:
    void showSelection(bool scroll);
    void showMenu(const QPoint& position);

    Workspace& workspace_;
    PassModel* model_;
    QTreeView* view_;
    bool updating_ = false;
};

} // namespace passlens::ui
