// The inputs that a run read, which the user can change.
#pragma once

#include "core/debugger/debuggee.h"

#include <QWidget>

class QSpinBox;
class QTreeWidget;
class QTreeWidgetItem;

namespace passlens::ui {

class Workspace;

class InputsView : public QWidget {
    Q_OBJECT

public:
    explicit InputsView(Workspace& workspace);

    void showRun(const stepper::Debuggee& debuggee);
    void clear();

Q_SIGNALS:
    void edited();
    void failed(const QString& message);

private:
    void edit(QTreeWidgetItem* item);
    void chooseFile(const QString& buffer);

    Workspace& workspace_;
    stepper::Inputs& inputs_;
    QTreeWidget* list_;
    QSpinBox* seed_;
    std::shared_ptr<const Executable> executable_;
    std::vector<stepper::NamedNumber> shown_; // For each row.
};

} // namespace passlens::ui
