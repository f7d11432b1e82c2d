// The source, with a tab for each file.
#pragma once

#include "core/explain/answer.h"

#include <QTabWidget>

namespace passlens::ui {

class SourceView;
class Workspace;

class SourcePanel : public QTabWidget {
    Q_OBJECT

public:
    explicit SourcePanel(Workspace& workspace);

    /// Null if there is no file.
    [[nodiscard]] SourceView* currentView() const;
    void setCodeFont(const QFont& font);
    /// Shows a file as it is on disk now, which is what a compile error refers to.
    void showErrorLine(const std::string& path, std::uint32_t line, const QString& message);
    /// Returns whether the text occurs in any file.
    bool find(const QString& text, bool forwards);
    void goToLine(std::uint32_t line) const;
    /// Wide enough for 80 columns.
    [[nodiscard]] QSize sizeHint() const override;

Q_SIGNALS:
    /// To its place on the screen, if it is in view.
    void selectedLineMoved(const std::optional<QRect>& place);
    void questionAsked(const passlens::explain::Question& question);

private:
    QWidget* makeFileList();
    void offerQuestions(QMenu& menu, const explain::Question& question);
    void showFiles(bool isAnother);
    void updateMarks();
    void showDebugMarks();
    void showSelection();
    [[nodiscard]] SourceView* viewAt(int tab) const;
    SourceView* addView(const std::string& path, const std::string& text, const QString& title, const QString& tip);

    Workspace& workspace_;
    QFont codeFont_;
    SourceView* errorView_ = nullptr;
};

} // namespace passlens::ui
