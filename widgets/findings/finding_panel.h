// The findings, a filter, and the explanation of the chosen one.
#pragma once

#include <QWidget>

class QComboBox;
class QLineEdit;
class QPushButton;
class QTextBrowser;
class QTreeView;

namespace passlens::ui {

class FindingModel;
class Workspace;

class FindingPanel : public QWidget {
    Q_OBJECT

public:
    explicit FindingPanel(Workspace& workspace);

    /// The filter's controls, for the caller to place.
    [[nodiscard]] QWidget* controls() const { return controls_; }
    void selectNext(bool forwards);

private:
    void rebuild();
    void showSelection();
    [[nodiscard]] QString explanation() const;

    Workspace& workspace_;
    FindingModel* model_;
    QTreeView* view_;
    QWidget* controls_;
    QLineEdit* filter_;
    QComboBox* severity_;
    QTextBrowser* explanation_;
    QPushButton* reproduce_;
    bool updating_ = false;
};

} // namespace passlens::ui
