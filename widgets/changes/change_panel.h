// What each conversion and repair changed, and what it could not carry over.
#pragma once

#include "widgets/details/detail_panel.h"

namespace passlens::ui {

class ChangePanel : public DetailPanel {
    Q_OBJECT

public:
    explicit ChangePanel(Workspace& workspace);

private:
    void choose(const QModelIndex& index) override;
    void showTrace();
};

} // namespace passlens::ui
