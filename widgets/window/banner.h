// The strip above the panels: the verdict, which tools ran, remarks with their remedies, and the last error.
#pragma once

#include "core/model/trace.h"

#include <QWidget>

class QLabel;
class QPushButton;

namespace passlens::ui {

class Banner : public QWidget {
    Q_OBJECT

public:
    Banner();

    void showTrace(const Trace& trace, bool busy);
    /// An empty message hides the error.
    void showError(const QString& message);

Q_SIGNALS:
    void passesRequested();
    void recompileRequested();
    void sourceFolderRequested();
    void pdbRequested();
    void saveRequested();

private:
    QWidget* makeErrorRow();

    QLabel* error_;
    QWidget* errorRow_;
    QWidget* traceRows_;
    QLabel* verdict_;
    QLabel* tools_;
    QLabel* remarks_;
    QPushButton* runPasses_;
    QPushButton* recompile_;
    QPushButton* findSource_;
    QPushButton* findPdb_;
    QPushButton* save_;
};

} // namespace passlens::ui
