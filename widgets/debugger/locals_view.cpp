#include "widgets/debugger/locals_view.h"

#include "widgets/common/appearance.h"
#include "widgets/common/text.h"
#include "widgets/debugger/value_text.h"

#include <QHeaderView>
#include <QScrollBar>

namespace passlens::ui {
namespace {

using stepper::DisplayedValue;

enum Heading : std::uint8_t { Name, TypeName, FirstValue };
constexpr std::array kValues{0, 1, 2};
constexpr int kPathRole = Qt::UserRole;
constexpr int kDiffersRole = Qt::UserRole + 1;

/// Whether any scalar has two different values, and whether any has a value on one side only.
std::pair<bool, bool> compare(std::span<const DisplayedValue> before, std::span<const DisplayedValue> after) {
    bool differs = false;
    bool isLost = false;
    for (std::size_t at = 0; at < before.size() && before.size() == after.size(); ++at) {
        differs = differs ||
                  (before[at].hasValue() && after[at].hasValue() && !nearlyEqual(before[at].number, after[at].number));
        isLost = isLost || (before[at].hasValue() && after[at].kind < DisplayedValue::Kind::Value);
    }
    return {differs, isLost};
}

} // namespace

LocalsView::LocalsView() {
    setUpTree(*this, "Locals");
    setHeaderLabels({tr("Variable"), tr("Type"), tr("Before"), tr("After"), tr("By the debug info")});
    setColumnWidth(Name, fontMetrics().horizontalAdvance(u'0') * 17);
    setColumnWidth(TypeName, fontMetrics().horizontalAdvance(u'0') * 9);
    header()->setTextElideMode(Qt::ElideRight);
    for (const int side : kValues)
        header()->setSectionResizeMode(FirstValue + side, QHeaderView::Stretch);
    connect(this, &QTreeWidget::currentItemChanged, this, [this](const QTreeWidgetItem* item) {
        if (item != nullptr)
            chosen_ = item->data(Name, kPathRole).toString();
    });
    connect(this, &QTreeWidget::itemExpanded, this,
            [this](QTreeWidgetItem* item) { expanded_.insert(item->data(Name, kPathRole).toString()); });
    connect(this, &QTreeWidget::itemCollapsed, this,
            [this](QTreeWidgetItem* item) { expanded_.erase(item->data(Name, kPathRole).toString()); });
}

void LocalsView::nameSides(const QString& before, const QString& after) {
    for (const auto& [column, title] : {std::pair(int{FirstValue}, before), {FirstValue + 1, after}}) {
        headerItem()->setText(column, title);
        headerItem()->setToolTip(column, tooltip(title));
    }
}

void LocalsView::showVariables(const Columns& sides, bool hasBefore) {
    const int scrolled = verticalScrollBar()->value();
    const QSignalBlocker quiet(selectionModel());
    language_ = sides[sides[After].types == nullptr ? Before : After].language;
    clear();
    rows_.clear();
    setColumnHidden(FirstValue, !hasBefore);
    setColumnHidden(FirstValue + kExact, sides[kExact].types == nullptr);
    std::ranges::transform(sides, stops_.begin(), [](const Column& side) { return side.types != nullptr; });
    for (const Side leading : {After, Before}) {
        for (const stepper::VariableState& variable : sides[leading].variables) {
            if (rows_.contains(toQt(variable.name)) || variable.scalars.empty())
                continue;
            std::array<Slice, 3> slices;
            for (const int side : kValues)
                if (const auto same =
                        std::ranges::find(sides[side].variables, variable.name, &stepper::VariableState::name);
                    same != sides[side].variables.end())
                    slices[side] = {sides[side].types, same->type, same->scalars};
            fill(new QTreeWidgetItem(this, {toQt(variable.name)}), toQt(variable.name), slices);
        }
    }
    if (rows_.contains(chosen_))
        setCurrentItem(rows_.at(chosen_));
    doItemsLayout();
    verticalScrollBar()->setValue(scrolled);
}

void LocalsView::fill(QTreeWidgetItem* item, const QString& path, const std::array<Slice, 3>& slices) {
    const Slice& leading = slices[slices[After].scalars.empty() ? Before : After];
    const auto [differs, isLost] =
        compare(slices[stops_[kExact] ? kExact : std::size_t{Before}].scalars, slices[After].scalars);
    rows_[path] = item;
    item->setData(Name, kPathRole, path);
    item->setData(Name, kDiffersRole, differs);
    item->setText(TypeName, toQt(typeNameIn(language_, *leading.types, leading.type)));
    for (const int side : kValues) {
        const int column = FirstValue + side;
        const std::span<const DisplayedValue> scalars = slices[side].scalars;
        QString text = stops_[side] ? tr("not in scope") : tr("does not stop here");
        text = scalars.empty() ? text : summaryOf(scalars);
        if (side == After && (differs || isLost)) {
            text.prepend(differs ? "≠ " : "✖ ");
            item->setForeground(column, severityColour(differs ? Severity::Error : Severity::Warning));
        } else if (std::ranges::none_of(scalars, &DisplayedValue::hasValue)) {
            item->setForeground(column, mutedText());
        }
        item->setText(column, text);
        item->setToolTip(column, scalars.empty() ? tooltip(text) : tooltipOf(scalars));
    }
    for (std::int64_t at = 0; at < partCount(*leading.types, leading.type); ++at) {
        const Part part = partOf(*leading.types, leading.type, at);
        if (part.range.first >= count(leading.scalars))
            break;
        std::array<Slice, 3> parts;
        for (const int side : kValues)
            if (const std::span<const DisplayedValue> all = slices[side].scalars; all.size() == leading.scalars.size())
                parts[side] = {leading.types, part.type,
                               all.subspan(part.range.first, std::min(part.range.size, count(all) - part.range.first))};
        fill(new QTreeWidgetItem(item, {toQt(part.suffix).remove(u'.')}), path + toQt(part.suffix), parts);
    }
    item->setExpanded(expanded_.contains(path));
}

QString LocalsView::describe(QString expression) const {
    while (!expression.isEmpty() && !rows_.contains(expression))
        expression.truncate(std::max({expression.lastIndexOf(u'.'), expression.lastIndexOf(u'['), qsizetype{0}}));
    if (expression.isEmpty())
        return {};
    const QTreeWidgetItem* item = rows_.at(expression);
    const QString heading = item->text(TypeName) + ' ' + expression;
    return isColumnHidden(FirstValue) ? heading + " = " + item->text(FirstValue + 1)
                                      : QString("%1\n%2 (%3)\n%4 (%5)")
                                            .arg(heading, item->text(FirstValue), headerItem()->text(FirstValue),
                                                 item->text(FirstValue + 1), headerItem()->text(FirstValue + 1));
}

void LocalsView::reveal(const QString& name) {
    if (!rows_.contains(name))
        return;
    for (const auto& [path, item] : rows_)
        if (path.startsWith(name) && item->data(Name, kDiffersRole).toBool())
            item->setExpanded(true);
    setCurrentItem(rows_.at(name));
}

} // namespace passlens::ui
