// Before and After as SPIRV-Cross writes them, linked to the source like the instructions.
#pragma once

#include "core/driver/conversion.h"
#include "core/source/lines.h"
#include "widgets/common/background.h"
#include "widgets/common/workspace.h"

#include <QWidget>

namespace passlens::ui {

class SourceView;

/// One side. It converts its stage in the background, and only while it is visible.
class CrossPanel : public QWidget {
    Q_OBJECT

public:
    CrossPanel(Workspace& workspace, Side side);

    void setLanguage(std::string language);
    void setCodeFont(const QFont& font);

protected:
    void showEvent(QShowEvent* /*event*/) override { refresh(); }

private:
    void refresh();
    void showText(const std::string& text, const QString& notice);
    void showSelection();

    Workspace& workspace_;
    Side side_;
    std::string language_;
    std::pair<std::shared_ptr<const Snapshot>, std::string> shown_;
    std::vector<SourceLine> origins_; // For each line of the view.
    SourceView* view_ = nullptr;
    QFont font_;
    Background background_;
};

} // namespace passlens::ui
