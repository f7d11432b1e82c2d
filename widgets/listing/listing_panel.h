// Before and After, side by side and scrolled together.
#pragma once

#include "widgets/common/workspace.h"

#include <QWidget>

class QLabel;
class QTableView;
class QToolButton;

namespace passlens::ui {

class CrossPanel;
class ListingModel;

class ListingPanel : public QWidget {
    Q_OBJECT

public:
    explicit ListingPanel(Workspace& workspace);

    void setCodeFont(const QFont& font);
    bool find(const QString& text, bool forwards);
    void selectNextChange(bool forwards);
    /// The selected rows of the side that has the focus, each with its call stack.
    [[nodiscard]] QString selectedText() const;

private:
    QWidget* makePane(Side side);
    QWidget* makeViewChoice();
    void showPair();
    void showSelection();
    void showFooter();
    [[nodiscard]] QString summaryOfChanges() const;

    Workspace& workspace_;
    ListingModel* model_;
    std::array<QTableView*, 2> views_{};
    std::array<CrossPanel*, 2> sources_{};
    std::array<QLabel*, 2> titles_{};
    QLabel* footer_;
    QToolButton* lostBy_;
    QToolButton* clearVariable_;
    QString summary_;
    bool updating_ = false;
};

} // namespace passlens::ui
