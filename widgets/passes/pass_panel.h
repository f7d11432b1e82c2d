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

    /// Wide enough for the longest name of a common pass.
    [[nodiscard]] QSize sizeHint() const override;
    void setFolding(bool folding);
    /// Skips the passes that are folded away.
    void selectNext(bool forwards);
    /// Each gets an empty tick box below the list.
    void showLeftOut(const std::vector<std::string>& passes);

Q_SIGNALS:
    /// It is to be left out, or put back.
    void passToggled(const std::string& pass);

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    void showSelection(bool scroll);
    void showMenu(const QPoint& position);

    Workspace& workspace_;
    PassModel* model_;
    QTreeView* view_;
    QWidget* leftOut_;
    bool updating_ = false;
};

} // namespace passlens::ui
