// The chosen finding in words, level with its source line, and what can be done about it.
#pragma once

#include <QWidget>

#include <optional>

class QFrame;
class QPushButton;
class QTextBrowser;

namespace passlens::ui {

class Workspace;

class ExplanationPanel : public QWidget {
    Q_OBJECT

public:
    explicit ExplanationPanel(Workspace& workspace);

    /// `line` is the finding's line on the screen, if it is in view.
    void pointAt(const std::optional<QRect>& line);

Q_SIGNALS:
    void knownFaultRequested(const QString& id);
    void repairRequested();
    void whyRequested();
    void instructionsRequested();
    void reduceRequested();

protected:
    void resizeEvent(QResizeEvent* event) override;
    void paintEvent(QPaintEvent* event) override;

private:
    void showSelection();
    void placeCard();
    [[nodiscard]] std::optional<int> heightOfLine() const;
    [[nodiscard]] QString explanation() const;

    Workspace& workspace_;
    QFrame* card_;
    QTextBrowser* text_;
    QPushButton* repair_;
    QPushButton* why_;
    QPushButton* reproduce_;
    QPushButton* instructions_;
    QPushButton* reduce_;
    std::optional<QRect> line_;
};

} // namespace passlens::ui
