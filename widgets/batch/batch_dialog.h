// Reports on a folder or a manifest, with its causes and a table from which each shader opens.
#pragma once

#include "core/batch/batch_report.h"
#include "widgets/common/background.h"

#include <QDialog>
#include <QElapsedTimer>

class QComboBox;
class QLabel;
class QLineEdit;
class QProgressBar;
class QPushButton;
class QSpinBox;
class QTreeWidget;

namespace passlens::ui {

class BatchDialog : public QDialog {
    Q_OBJECT

public:
    /// `common` has the options for every shader.
    BatchDialog(Request common, QWidget* parent);

    void start(const QString& input);
    [[nodiscard]] bool isBusy() const { return background_.isBusy(); }

Q_SIGNALS:
    void shaderChosen(const passlens::Request& request);

protected:
    void hideEvent(QHideEvent* event) override;

private:
    void layOut();
    void report(const QString& input);
    void addRow(Index item, const batch::Outcome& outcome);
    void showCauses();
    void finish(const QString& trouble);

    Request common_;
    batch::WorkList list_;
    std::vector<Digest> digests_;
    std::vector<Index> items_; // For each digest.
    int runs_ = 0;             // An abandoned run may still send rows.
    QLineEdit* input_;
    QComboBox* format_;
    QLineEdit* output_;
    QLineEdit* baseline_;
    QSpinBox* jobs_;
    QPushButton* run_;
    QTreeWidget* causes_;
    QTreeWidget* table_;
    QProgressBar* progress_;
    QLabel* status_;
    QElapsedTimer clock_;
    Background background_; // Last, so that its thread ends first.
};

} // namespace passlens::ui
