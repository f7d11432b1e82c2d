// What the compiler and the optimiser printed. Errors lead to their source lines.
#pragma once

#include "core/model/trace.h"

#include <QSplitter>

class QListWidget;
class QPlainTextEdit;

namespace passlens::ui {

class LogPanel : public QSplitter {
    Q_OBJECT

public:
    LogPanel();

    void showLog(const std::string& log, std::vector<Diagnostic> errors);
    void setCodeFont(const QFont& font);

Q_SIGNALS:
    void errorChosen(const passlens::Diagnostic& error);

private:
    QListWidget* list_;
    QPlainTextEdit* text_;
    std::vector<Diagnostic> errors_;
};

} // namespace passlens::ui
