// The list of findings, and its filter.
#pragma once

#include <QWidget>

#include <optional>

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

protected:
    void resizeEvent(QResizeEvent* event) override;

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
    std::optional<bool> isWide_;
};

} // namespace passlens::ui
