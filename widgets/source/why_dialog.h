// The answer to why a name in the source is not shown, with its remedies one click away.
#pragma once

#include "core/explain/answer.h"
#include "widgets/common/background.h"

#include <QDialog>

class QDialogButtonBox;
class QPlainTextEdit;

namespace passlens::ui {

class WhyDialog : public QDialog {
    Q_OBJECT

public:
    WhyDialog(const Request& request, const explain::Question& question, QWidget* parent);

Q_SIGNALS:
    /// By its number.
    void stageChosen(passlens::Index stage);
    void requestChosen(const passlens::Request& request);

private:
    void showAnswer(const explain::Answer& answer, const Request& request);
    void addButton(const QString& text, const std::function<void()>& action);

    QPlainTextEdit* text_;
    QDialogButtonBox* buttons_;
    Background background_; // Last, so that its thread ends first.
};

} // namespace passlens::ui
