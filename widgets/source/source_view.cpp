#include "widgets/source/source_view.h"

#include "widgets/common/appearance.h"
#include "widgets/common/text.h"
#include "widgets/source/shader_highlighter.h"

#include <QHelpEvent>
#include <QMenu>
#include <QPainter>
#include <QRegularExpression>
#include <QScrollBar>
#include <QTextBlock>
#include <QToolTip>

namespace passlens::ui {
namespace {

constexpr int kTabWidth = 4;
/// Colouring is done for the whole file at once, and would hold up the window for one larger than this.
constexpr std::size_t kLargestHighlightedBytes = std::size_t{1} << 20U;

} // namespace

SourceView::SourceView(std::string path, const std::string& text) : path_(std::move(path)), margin_(new QWidget(this)) {
    setAccessibleName(tr("Source"));
    setReadOnly(true);
    setAcceptDrops(false);
    setFrameShape(QFrame::NoFrame);
    setLineWrapMode(QPlainTextEdit::NoWrap);
    setTextInteractionFlags(Qt::TextSelectableByMouse | Qt::TextSelectableByKeyboard);
    setPlainText(toQt(text));
    if (text.size() <= kLargestHighlightedBytes)
        highlighter_ = new ShaderHighlighter(document());
    margin_->installEventFilter(this);
    connect(this, &QPlainTextEdit::updateRequest, margin_, qOverload<>(&QWidget::update));
}

void SourceView::setCodeFont(const QFont& font) {
    setFont(font);
    setTabStopDistance(QFontMetricsF(font).horizontalAdvance(u' ') * kTabWidth);
    layOutMargin();
}

void SourceView::setMarks(std::unordered_map<std::uint32_t, LineMarks> marks) {
    marks_ = std::move(marks);
    viewport()->update();
    margin_->update();
}

void SourceView::setDebugMarks(std::set<std::uint32_t> breakpoints, std::uint32_t current) {
    breakpoints_ = std::move(breakpoints);
    currentLine_ = current;
    margin_->update();
}

QString SourceView::expressionAt(const QPoint& point) const {
    static const QRegularExpression kEnding(R"([A-Za-z_]\w*(\.\w+|\[\d+\])*$)");
    QTextCursor cursor = cursorForPosition(point);
    if (cursor.atBlockEnd() && cursorRect(cursor).right() < point.x())
        return {};
    cursor.select(QTextCursor::WordUnderCursor);
    return kEnding.match(cursor.block().text().left(cursor.selectionEnd() - cursor.block().position())).captured();
}

bool SourceView::viewportEvent(QEvent* event) {
    const auto* help = dynamic_cast<QHelpEvent*>(event);
    if (help == nullptr || !describeExpression)
        return QPlainTextEdit::viewportEvent(event);
    QToolTip::showText(help->globalPos(), tooltip(describeExpression(expressionAt(help->pos()))));
    return true;
}

void SourceView::contextMenuEvent(QContextMenuEvent* event) {
    const QPoint point = event->reason() == QContextMenuEvent::Keyboard ? cursorRect().center() : event->pos();
    QMenu* const menu = createStandardContextMenu();
    menu->setAttribute(Qt::WA_DeleteOnClose);
    if (const QString expression = expressionAt(point); !expression.isEmpty())
        Q_EMIT menuOpening(menu, expression, cursorForPosition(point).blockNumber() + 1);
    menu->popup(viewport()->mapToGlobal(point));
}

std::uint32_t SourceView::cursorLine() const {
    return static_cast<std::uint32_t>(textCursor().blockNumber()) + 1;
}

void SourceView::showLine(std::uint32_t line) {
    selectedLine_ = line;
    const QTextBlock block = document()->findBlockByNumber(static_cast<int>(line) - 1);
    if (line != 0 && block.isValid() && line != cursorLine()) {
        const QRectF place = blockBoundingGeometry(block).translated(contentOffset());
        const bool wasVisible =
            block.blockNumber() >= firstVisibleBlock().blockNumber() && place.bottom() < viewport()->height();
        setTextCursor(QTextCursor(block));
        if (!wasVisible)
            centerCursor();
    }
    viewport()->update();
    margin_->update();
}

void SourceView::standForLines(std::vector<std::uint32_t> numbers) {
    numbers_ = std::move(numbers);
}

void SourceView::showLines(std::set<std::uint32_t> lines) {
    alsoSelected_ = std::move(lines);
    const std::uint32_t first = alsoSelected_.empty() ? 0 : *alsoSelected_.begin();
    showLine(alsoSelected_.contains(cursorLine()) ? cursorLine() : first);
}

std::uint32_t SourceView::numberOf(std::uint32_t line) const {
    if (!numbers_)
        return line;
    return line <= numbers_->size() ? (*numbers_)[line - 1] : 0;
}

void SourceView::forEachVisibleLine(const std::function<void(std::uint32_t, const QRect&)>& visit) const {
    for (QTextBlock block = firstVisibleBlock(); block.isValid(); block = block.next()) {
        const QRect place = blockBoundingGeometry(block).translated(contentOffset()).toRect();
        if (place.top() > viewport()->height())
            break;
        visit(static_cast<std::uint32_t>(block.blockNumber()) + 1,
              QRect(0, place.top(), viewport()->width(), std::min(place.height(), fontMetrics().lineSpacing() + 1)));
    }
}

std::optional<QRect> SourceView::placeOfSelectedLine() const {
    std::optional<QRect> found;
    forEachVisibleLine([&](std::uint32_t line, const QRect& place) {
        if (line == selectedLine_)
            found = place.translated(viewport()->mapToGlobal(QPoint()));
    });
    return found;
}

void SourceView::paintEvent(QPaintEvent* event) {
    {
        QPainter painter(viewport());
        forEachVisibleLine([&](std::uint32_t line, const QRect& place) {
            if (marksOf(line).code == LineMarks::Code::Present || (numbers_ && numberOf(line) != 0))
                painter.fillRect(place, lineTint(numberOf(line)));
            if (line != selectedLine_ && !alsoSelected_.contains(line))
                return;
            painter.fillRect(place, blend(palette().base().color(), palette().highlight().color(), 0.25));
            painter.setPen(palette().highlight().color());
            painter.drawRect(place.adjusted(-1, 0, 0, -1));
        });
    }
    QPlainTextEdit::paintEvent(event);
    Q_EMIT painted();
}

void SourceView::paintMargin() {
    QPainter painter(margin_);
    painter.fillRect(margin_->rect(), palette().alternateBase());
    painter.setFont(font());
    forEachVisibleLine([&](std::uint32_t line, const QRect& place) {
        const QRect cell(2, place.top(), margin_->width() - 4, place.height());
        const LineMarks marks = marksOf(line);
        painter.setPen(line == selectedLine_ ? palette().text().color() : mutedText());
        painter.drawText(cell, Qt::AlignRight | Qt::AlignVCenter,
                         numberOf(line) == 0 ? QString() : QString::number(numberOf(line)) + ' ');
        if (marks.code == LineMarks::Code::LostHere || marks.code == LineMarks::Code::LostEarlier) {
            painter.setPen(marks.code == LineMarks::Code::LostHere ? severityColour(Severity::Error) : mutedText());
            painter.drawText(cell, Qt::AlignRight | Qt::AlignVCenter, "∅");
        }
        if (breakpoints_.contains(line) || line == currentLine_) {
            painter.setPen(breakpoints_.contains(line) ? severityColour(Severity::Error) : goodColour());
            painter.drawText(cell, Qt::AlignLeft | Qt::AlignVCenter, line == currentLine_ ? "▶" : "●");
        } else if (marks.finding) {
            painter.setPen(severityColour(*marks.finding));
            painter.drawText(cell, Qt::AlignLeft | Qt::AlignVCenter, severityMark(*marks.finding));
        }
    });
}

bool SourceView::eventFilter(QObject* watched, QEvent* event) {
    if (watched != margin_)
        return QPlainTextEdit::eventFilter(watched, event);
    const auto lineAt = [this](int y) {
        return static_cast<std::uint32_t>(cursorForPosition({0, y}).blockNumber()) + 1;
    };
    if (event->type() == QEvent::Paint) {
        paintMargin();
    } else if (const auto* help = dynamic_cast<QHelpEvent*>(event)) {
        QToolTip::showText(help->globalPos(), tooltip(marksOf(lineAt(help->y())).tip.trimmed()));
    } else if (const auto* mouse = dynamic_cast<QMouseEvent*>(event);
               mouse != nullptr && event->type() == QEvent::MouseButtonPress) {
        Q_EMIT lineChosen(lineAt(mouse->pos().y()));
        Q_EMIT marginClicked(lineAt(mouse->pos().y()));
    } else {
        return false;
    }
    return true;
}

void SourceView::layOutMargin() {
    const int width = (fontMetrics().horizontalAdvance(u'0') *
                       (std::max(2, static_cast<int>(QString::number(blockCount()).size())) + 2)) +
                      8;
    setViewportMargins(width, 0, 0, 0);
    margin_->setGeometry(contentsRect().left(), contentsRect().top(), width, contentsRect().height());
}

void SourceView::resizeEvent(QResizeEvent* event) {
    const int rows = event->oldSize().height() / fontMetrics().lineSpacing();
    const int row = static_cast<int>(selectedLine_) - 1 - firstVisibleBlock().blockNumber();
    QPlainTextEdit::resizeEvent(event);
    layOutMargin();
    // Another layout must not hide the selected line.
    const int rowsNow = event->size().height() / fontMetrics().lineSpacing();
    if (selectedLine_ != 0 && row >= rowsNow && row < rows)
        verticalScrollBar()->setValue(static_cast<int>(selectedLine_) - 1 - (rowsNow / 2));
}

void SourceView::changeEvent(QEvent* event) {
    QPlainTextEdit::changeEvent(event);
    if (event->type() == QEvent::PaletteChange && highlighter_ != nullptr)
        highlighter_->rehighlight();
}

void SourceView::mouseReleaseEvent(QMouseEvent* event) {
    QPlainTextEdit::mouseReleaseEvent(event);
    if (event->button() == Qt::LeftButton && !textCursor().hasSelection())
        Q_EMIT lineChosen(cursorLine());
}

void SourceView::keyPressEvent(QKeyEvent* event) {
    const std::uint32_t earlier = cursorLine();
    QPlainTextEdit::keyPressEvent(event);
    if ((cursorLine() != earlier && !textCursor().hasSelection()) || event->key() == Qt::Key_Return)
        Q_EMIT lineChosen(cursorLine());
}

} // namespace passlens::ui
