#include "widgets/listing/listing_delegate.h"

#include "core/analysis/variable_view.h"
#include "widgets/common/appearance.h"
#include "widgets/common/text.h"
#include "widgets/listing/listing_model.h"

#include <QPainter>

namespace passlens::ui {
namespace {

// In widths of one character.
constexpr double kMarkWidth = 1.5;
constexpr double kLineWidth = 3.4;
constexpr double kScopeWidth = 15;
constexpr double kTextWidth = 160;
constexpr int kStripPixels = 6;

QColor colourOf(Row::Change change) {
    switch (change) {
    case Row::Change::Added:
        return goodColour();
    case Row::Change::Removed:
        return severityColour(Severity::Error);
    case Row::Change::DebugInfo:
        return severityColour(Severity::Warning);
    default:
        return severityColour(Severity::Note);
    }
}

QFont gutterFont(const QFont& code) {
    QFont font;
    font.setPointSizeF(code.pointSizeF() * 0.88);
    return font;
}

QString wholeWordsOf(const QString& text, const QFontMetrics& metrics, int width) {
    const QString fitting = metrics.elidedText(text, Qt::ElideRight, width);
    const qsizetype space = fitting.chopped(fitting.size() > 1 ? 1 : 0).lastIndexOf(u' ');
    return fitting == text || space <= 0 ? fitting : fitting.left(space) + " …";
}

} // namespace

QSize ListingDelegate::sizeHint(const QStyleOptionViewItem& option, const QModelIndex& /*index*/) const {
    return {static_cast<int>(option.fontMetrics.horizontalAdvance(u'0') * kTextWidth),
            option.fontMetrics.lineSpacing() + 2};
}

void ListingDelegate::paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const {
    const auto side = static_cast<Side>(index.column());
    const StageAnalysis* stage = workspace_.pair().side(side);
    if (stage == nullptr)
        return;
    const Selection& selection = workspace_.selection();
    const Row& row = workspace_.pair().rows()[index.row()];
    const Index at = row.instructions[side];
    const Instruction* instruction = at == kNone ? nullptr : &stage->snapshot.instructions[at];
    const QString text = index.data().toString();
    const Position position = instruction == nullptr ? Position{} : instruction->location.at;

    QColor background = position.line == 0 ? option.palette.base().color() : lineTint(position.line);
    if (text.isEmpty())
        background = option.palette.alternateBase().color();
    const bool isChosen = option.state.testFlag(QStyle::State_Selected) || (at != kNone && at == selection.point[side]);
    const bool isOnChosenLine = position.line != 0 && position.line == selection.line &&
                                stage->snapshot.pathOf(position.file) == selection.file;
    const bool isRelated = selection.scope == kNone
                               ? isOnChosenLine
                               : at != kNone && workspace_.scopes()->contains(selection.scope, side, at);
    if (isChosen || isRelated)
        background = blend(option.palette.base().color(), option.palette.highlight().color(), isChosen ? 0.36 : 0.14);
    painter->save();
    painter->fillRect(option.rect, background);
    if (!text.isEmpty()) {
        const int left = paintGutter(*painter, option, row, side);
        QFont font = option.font;
        const bool isAside = instruction == nullptr || instruction->isDebugOnly();
        const bool isHeading = instruction != nullptr && instruction->role == Instruction::Role::Header;
        font.setItalic(isAside && !workspace_.isRaw());
        font.setBold(isHeading);
        painter->setFont(font);
        painter->setPen(isAside ? themed(0x5b3a9e, 0xc4aaf5) : option.palette.text().color());
        if (instruction != nullptr && instruction->role == Instruction::Role::Label)
            painter->setPen(mutedText());
        painter->drawText(option.rect.adjusted(left - option.rect.left(), 0, 0, 0),
                          Qt::AlignVCenter | Qt::TextSingleLine,
                          wholeWordsOf(text, painter->fontMetrics(), painter->device()->width() - left));
    }
    if (index.row() == selection.row) {
        painter->setPen(option.palette.highlight().color());
        painter->drawRect(option.rect.adjusted(-1, 0, 0, -1));
    }
    painter->restore();
}

int ListingDelegate::paintGutter(QPainter& painter, const QStyleOptionViewItem& option, const Row& row,
                                 Side side) const {
    const int character = option.fontMetrics.horizontalAdvance(u'0');
    int left = option.rect.left();
    const auto take = [&](double width) {
        const int pixels = static_cast<int>(width * character);
        return QRect(std::exchange(left, left + pixels), option.rect.top(), pixels, option.rect.height());
    };
    const QRect mark = take(kMarkWidth);
    if (row.change != Row::Change::None) {
        painter.fillRect(mark, colourOf(row.change));
        painter.setFont(option.font);
        painter.setPen(option.palette.base().color());
        painter.drawText(mark, Qt::AlignCenter, markAndNameOf(row.change).first);
    }
    if (workspace_.isRaw())
        return left + 4; // The markers themselves are shown.
    const Snapshot& snapshot = workspace_.pair().side(side)->snapshot;
    const QRect line = take(snapshot.debugLevel == DebugLevel::None ? 0 : kLineWidth);
    const QRect scope =
        take(snapshot.debugLevel == DebugLevel::Full ? kScopeWidth : 0).adjusted(character / 2, 0, -2, 0);
    const QRect strip(left, option.rect.top(), kStripPixels, option.rect.height());
    if (const Index at = row.instructions[side]; at != kNone) {
        const Location& location = snapshot.instructions[at].location;
        painter.setFont(gutterFont(option.font));
        painter.setPen(blend(mutedText(), option.palette.text().color(), 0.35));
        if (location.at.line != 0)
            painter.drawText(line, Qt::AlignRight | Qt::AlignVCenter | Qt::TextDontClip,
                             QString::number(location.at.line));
        Index depth = 0;
        for (Index site = location.site; site != kNone; site = snapshot.sites[site].parent)
            depth += static_cast<Index>(!snapshot.isGenerated(snapshot.sites[site].scope));
        const QString prefix = depth == 0 ? QString() : QString("↳%1 ").arg(depth);
        const QString name =
            snapshot.isGenerated(location.scope) ? "(generated)" : toQt(snapshot.functionNameOf(location.scope));
        painter.drawText(scope, Qt::AlignVCenter,
                         painter.fontMetrics().elidedText(prefix + name, Qt::ElideRight, scope.width()));
        paintLiveness(painter, strip, side, at);
    }
    return strip.right() + 4;
}

void ListingDelegate::paintLiveness(QPainter& painter, const QRect& strip, Side side, Index instruction) const {
    const StageAnalysis& stage = *workspace_.pair().side(side);
    const Index instance = stage.findInstance(workspace_.selection().variable);
    const Liveness liveness = instance == kNone ? Liveness::OutOfScope : livenessAt(stage, instance, instruction);
    if (liveness == Liveness::Whole) {
        painter.fillRect(strip, goodColour());
    } else if (liveness == Liveness::Partial) {
        painter.fillRect(strip.adjusted(2, 0, -2, 0), goodColour());
    } else if (liveness == Liveness::Missing) {
        painter.setPen(QPen(severityColour(Severity::Error), 2, Qt::DotLine));
        painter.drawLine(strip.center().x(), strip.top() + 1, strip.center().x(), strip.bottom());
    }
}

} // namespace passlens::ui
