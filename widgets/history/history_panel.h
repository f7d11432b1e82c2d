// The variables × passes heat map.
#pragma once

#include <QWidget>

class QCheckBox;
class QLineEdit;
class QTableView;

namespace passlens::ui {

class HistoryModel;
class Workspace;

class HistoryPanel : public QWidget {
    Q_OBJECT

public:
    explicit HistoryPanel(Workspace& workspace);

    /// The filter's controls, for the caller to place.
    [[nodiscard]] QWidget* controls() const { return controls_; }

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    void rebuild();
    void showSelection();

    Workspace& workspace_;
    HistoryModel* model_;
    QTableView* view_;
    QWidget* controls_;
    QLineEdit* filter_;
    QCheckBox* lossesOnly_;
    bool updating_ = false;
};

} // namespace passlens::ui
