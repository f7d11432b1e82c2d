// The list of findings, and its filter.
#pragma once

#include <QWidget>

class QComboBox;
class QLineEdit;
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

    Workspace& workspace_;
    FindingModel* model_;
    QTreeView* view_;
    QWidget* controls_;
    QLineEdit* filter_;
    QComboBox* severity_;
    bool updating_ = false;
};

} // namespace passlens::ui
