#include "widgets/debugger/wave_view.h"

#include "widgets/common/appearance.h"
#include "widgets/common/text.h"
#include "widgets/debugger/value_text.h"

#include <QScrollBar>

namespace passlens::ui {
namespace {

enum Heading : std::uint8_t { Lane, Name, Value };

std::vector<stepper::DisplayedValue> scalarsOf(const std::string& path, const stepper::StepState& state, int frame,
                                               const Types& types) {
    std::vector<stepper::DisplayedValue> scalars;
    for (const auto* variables : {&state.frames[std::min(frame, count(state.frames) - 1)].variables, &state.globals})
        for (const stepper::VariableState& variable : *variables)
            if (scalars.empty())
                forEachScalar(types, variable, [&](const std::string& name, const stepper::DisplayedValue& value) {
                    if (name == path || name.starts_with(path + '.') || name.starts_with(path + '['))
                        scalars.push_back(value);
                });
    return scalars;
}

} // namespace

WaveView::WaveView() {
    setUpTree(*this, "Wave");
    setRootIsDecorated(false);
    setHeaderLabels({tr("Lane"), tr("Invocation"), tr("Value")});
    setColumnWidth(Lane, fontMetrics().horizontalAdvance(u'0') * 6);
    setColumnWidth(Name, fontMetrics().horizontalAdvance(u'0') * 17);
    setToolTip(tr("Double-click a lane to step through it"));
    connect(this, &QTreeWidget::itemActivated, this,
            [this](const QTreeWidgetItem* item) { Q_EMIT invocationChosen(item->data(Lane, Qt::UserRole).toInt()); });
}

void WaveView::showWave(stepper::Debuggee& debuggee, Index step, int frame, const QString& path) {
    const int scrolled = verticalScrollBar()->value();
    clear();
    headerItem()->setText(Value, path.isEmpty() ? tr("Select a variable above") : path);
    for (const stepper::LaneState& lane : debuggee.waveAt(step)) {
        const stepper::InvocationName& invocation = lane.invocation;
        const stepper::StepState* const state = lane.state ? &*lane.state : nullptr;
        auto* item = new QTreeWidgetItem(this, {QString::number(topLevelItemCount()),
                                                toQt(invocation.name) + (lane.isHelper ? tr(", helper") : QString())});
        item->setData(Lane, Qt::UserRole, invocation.index);
        QFont emphasis = font();
        emphasis.setBold(invocation.index == debuggee.launch().chosen());
        for (const int column : {Lane, Name, Value}) {
            item->setFont(column, emphasis);
            if (state == nullptr)
                item->setForeground(column, mutedText());
        }
        if (state == nullptr || path.isEmpty() || state->frames.empty()) {
            item->setText(Value, state == nullptr ? tr("inactive") : tr("active"));
            continue;
        }
        const std::vector<stepper::DisplayedValue> scalars =
            scalarsOf(path.toStdString(), *state, frame, debuggee.snapshot().types);
        item->setText(Value, scalars.empty() ? tr("not in scope") : summaryOf(scalars));
        item->setToolTip(Value, scalars.empty() ? QString() : tooltipOf(scalars));
    }
    doItemsLayout();
    verticalScrollBar()->setValue(scrolled);
}

} // namespace passlens::ui
