#include "widgets/debugger/value_text.h"

#include "widgets/common/text.h"

#include <QObject>

namespace passlens::ui {
namespace {

using stepper::DisplayedValue;
using stepper::Unmodelled;

constexpr std::size_t kMostSummarised = 16;

/// Shorter than the exact text, since several share a cell.
QString brief(const DisplayedValue& shown) {
    if (shown.kind < DisplayedValue::Kind::Value)
        return "?";
    return shown.number.isFloat() ? QString::number(shown.number.value(), 'g', 4) : toQt(shown.number.text());
}

Unmodelled reasonOf(std::span<const DisplayedValue> scalars) {
    return scalars.empty() ? Unmodelled::No : std::ranges::max(scalars, {}, &DisplayedValue::unmodelled).unmodelled;
}

} // namespace

QString summaryOf(std::span<const DisplayedValue> scalars) {
    const auto isLikeTheFirst = [&](const DisplayedValue& each) { return each.kind == scalars.front().kind; };
    QStringList parts;
    for (const DisplayedValue& each : scalars.first(std::min(scalars.size(), kMostSummarised)))
        parts << brief(each);
    const QString all = scalars.size() == 1
                            ? parts.front()
                            : '(' + parts.join(", ") + (scalars.size() > kMostSummarised ? ", …)" : ")");
    // Ahead of the numbers, so that a narrow column cannot cut it off.
    if (reasonOf(scalars) != Unmodelled::No)
        return QObject::tr("not modelled: %1").arg(all);
    const bool isOneWord =
        scalars.size() == 1 || (!scalars.front().hasValue() && std::ranges::all_of(scalars, isLikeTheFirst));
    return isOneWord ? toQt(scalars.front().text()) : all;
}

QString tooltipOf(std::span<const DisplayedValue> scalars) {
    const Unmodelled reason = reasonOf(scalars);
    return tooltip(
        summaryOf(scalars) +
        (reason == Unmodelled::No
             ? QString()
             : QObject::tr("\nIt rests on %1, so a GPU may have another value.").arg(toQt(describe(reason)))));
}

} // namespace passlens::ui
