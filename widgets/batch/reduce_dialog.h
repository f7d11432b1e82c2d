// Cuts the open input down to a bundle for one finding.
#pragma once

#include "core/reduce/reducer.h"
#include "widgets/common/background.h"

#include <QDialog>

class QCheckBox;
class QLabel;
class QLineEdit;
class QPushButton;
class QSpinBox;

namespace passlens::ui {

class ReduceDialog : public QDialog {
    Q_OBJECT

public:
    ReduceDialog(Request request, Finding finding, QWidget* parent);

Q_SIGNALS:
    void openRequested(const QString& bundle);

private:
    void start();

    const Request request_;
    const Finding finding_;
    QLineEdit* folder_;
    QCheckBox* anonymize_;
    QSpinBox* budget_;
    QLabel* status_;
    QPushButton* run_;
    QPushButton* open_;
    Background background_; // Last, so that its thread ends first.
};

} // namespace passlens::ui
