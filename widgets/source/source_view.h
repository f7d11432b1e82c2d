// One source file, with its lines tinted like their instructions and a margin for numbers and marks.
#pragma once

#include "core/model/finding.h"

#include <QPlainTextEdit>

#include <set>
#include <unordered_map>

namespace passlens::ui {

class ShaderHighlighter;

struct LineMarks {
    enum class Code : std::uint8_t { Never, Present, LostEarlier, LostHere };
    Code code = Code::Never;
    std::optional<Severity> finding;
    QString tip;
};

class SourceView : public QPlainTextEdit {
    Q_OBJECT

public:
    SourceView(std::string path, const std::string& text);

    [[nodiscard]] const std::string& path() const { return path_; }
    /// 0 for none.
    [[nodiscard]] std::uint32_t selectedLine() const { return selectedLine_; }
    [[nodiscard]] LineMarks marksOf(std::uint32_t line) const {
        return marks_.contains(line) ? marks_.at(line) : LineMarks{};
    }

    /// On the screen, if it is in view.
    [[nodiscard]] std::optional<QRect> placeOfSelectedLine() const;

    void setMarks(std::unordered_map<std::uint32_t, LineMarks> marks);
    void showLine(std::uint32_t line);
    /// For generated text: each line takes the number and tint of the source line that it stands for, or none for 0.
    void standForLines(std::vector<std::uint32_t> numbers);
    /// Selects several, and scrolls to the first unless the cursor is on one.
    void showLines(std::set<std::uint32_t> lines);
    void setCodeFont(const QFont& font);
    /// `current` is the line that is about to run, or 0.
    void setDebugMarks(std::set<std::uint32_t> breakpoints, std::uint32_t current);
    /// Such as "hit.depth", for a point of the viewport on "depth".
    [[nodiscard]] QString expressionAt(const QPoint& point) const;

    /// Gives the tooltip for an expression.
    std::function<QString(const QString&)> describeExpression;

Q_SIGNALS:
    void lineChosen(std::uint32_t line);
    void painted();
    void marginClicked(std::uint32_t line);
    /// Before the menu is shown, for a right-click on a name.
    void menuOpening(QMenu* menu, const QString& expression, std::uint32_t line);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;
    bool viewportEvent(QEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void changeEvent(QEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    void layOutMargin();
    void paintMargin();
    void forEachVisibleLine(const std::function<void(std::uint32_t, const QRect&)>& visit) const;
    [[nodiscard]] std::uint32_t cursorLine() const;
    [[nodiscard]] std::uint32_t numberOf(std::uint32_t line) const;

    std::string path_;
    QWidget* margin_;
    ShaderHighlighter* highlighter_ = nullptr;
    std::unordered_map<std::uint32_t, LineMarks> marks_;
    std::uint32_t selectedLine_ = 0;
    std::uint32_t currentLine_ = 0;
    std::set<std::uint32_t> breakpoints_;
    std::set<std::uint32_t> alsoSelected_;
    std::optional<std::vector<std::uint32_t>> numbers_;
};

} // namespace passlens::ui
