#include "widgets/debugger/debug_panel.h"

#include "core/debugger/recording.h"
#include "core/driver/start_debugging.h"
#include "widgets/common/appearance.h"
#include "widgets/common/text.h"
#include "widgets/debugger/inputs_view.h"
#include "widgets/debugger/locals_view.h"
#include "widgets/debugger/wave_view.h"

#include <QComboBox>
#include <QLabel>
#include <QScopedValueRollback>
#include <QSplitter>
#include <QTabWidget>
#include <QToolBar>
#include <QVBoxLayout>

namespace passlens::ui {
namespace {

using stepper::Debuggee;
using stepper::Debugger;
using stepper::DebugSession;

QTreeWidget* makeList(const QString& name, const QStringList& headings, int firstWidth) {
    auto* list = new QTreeWidget;
    setUpTree(*list, name);
    list->setHeaderLabels(headings);
    list->setRootIsDecorated(false);
    list->setColumnWidth(0, list->fontMetrics().horizontalAdvance(u'0') * firstWidth);
    return list;
}

} // namespace

DebugPanel::DebugPanel(Workspace& workspace)
    : toolbar(new QToolBar), workspace_(workspace), debuggerChoice_(new QComboBox), invocationChoice_(new QComboBox),
      waveSizeChoice_(new QComboBox), status_(plainLabel()), locals_(new LocalsView),
      stack_(makeList("Call stack", {tr("Call stack"), tr("Line")}, 16)), inputs_(new InputsView(workspace)),
      outputs_(makeList("Outputs", {tr("Output"), tr("Before"), tr("After")}, 20)), wave_(new WaveView),
      tabs_(new QTabWidget) {
    layOut();
    workspace.debug.valueOf = [this](const QString& expression) {
        return isActive_ ? locals_->describe(expression) : QString();
    };
    connect(&workspace, &Workspace::traceChanged, this, [this](bool isAnother) {
        if (!isAnother)
            return;
        workspace_.debug.inputs.invocation.reset();
        choosesSeed_ = choosesSeed_ || workspace_.debug.inputs == stepper::Inputs{};
        run(); // In place of the run that its first pair has started.
    });
    connect(&workspace, &Workspace::pairChanged, this, &DebugPanel::run);
    connect(debuggerChoice_, &QComboBox::currentIndexChanged, this, &DebugPanel::run);
    connect(invocationChoice_, &QComboBox::activated, this, &DebugPanel::chooseInvocation);
    connect(wave_, &WaveView::invocationChosen, this, &DebugPanel::chooseInvocation, Qt::QueuedConnection);
    connect(waveSizeChoice_, &QComboBox::activated, this, [this] {
        workspace_.debug.inputs.waveSize = waveSizeChoice_->currentData().toUInt();
        run();
    });
    connect(tabs_, &QTabWidget::currentChanged, this, &DebugPanel::showWave);
    connect(locals_, &QTreeWidget::currentItemChanged, this, &DebugPanel::showWave);
    connect(inputs_, &InputsView::edited, this, [this] {
        choosesSeed_ = false;
        run();
    });
    connect(inputs_, &InputsView::failed, this, [this](const QString& message) { say(message, true); });
    connect(stack_, &QTreeWidget::currentItemChanged, this, [this](QTreeWidgetItem* item) {
        if (item != nullptr)
            showFrame(stack_->indexOfTopLevelItem(item));
    });
}

void DebugPanel::layOut() {
    setObjectName("Debugger");
    debuggerChoice_->setObjectName("Debugger choice");
    debuggerChoice_->setAccessibleName(tr("The debugger to simulate"));
    for (const Debugger each : stepper::kDebuggers)
        debuggerChoice_->addItem(each == Debugger::Exact ? tr("What the debug info says")
                                                         : tr("What %1 shows").arg(toQt(describe(each))));
    debuggerChoice_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    debuggerChoice_->setMinimumContentsLength(28);
    status_->setObjectName("Debugger status");
    status_->setWordWrap(true);
    invocationChoice_->setObjectName("Invocation choice");
    invocationChoice_->setAccessibleName(tr("The thread, lane or pixel to step through"));
    invocationChoice_->setToolTip(invocationChoice_->accessibleName());
    invocationChoice_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    invocationChoice_->setStyleSheet("combobox-popup: 0"); // So that a long list scrolls.
    waveSizeChoice_->setObjectName("Wave size choice");
    waveSizeChoice_->setAccessibleName(tr("Lanes in a wave"));
    for (std::uint32_t lanes = 4; lanes <= stepper::kLargestWaveSize; lanes *= 2)
        waveSizeChoice_->addItem(tr("Waves of %1").arg(lanes), lanes);
    tabs_->setObjectName("Debugger tabs");
    tabs_->addTab(inputs_, tr("Inputs"));
    tabs_->addTab(outputs_, tr("Outputs"));
    tabs_->addTab(wave_, tr("Wave"));
    auto* heading = new QHBoxLayout;
    for (QComboBox* choice : {invocationChoice_, waveSizeChoice_, debuggerChoice_})
        heading->addWidget(choice);
    heading->addStretch();
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(2);
    layout->addWidget(toolbar);
    layout->addLayout(heading);
    layout->addWidget(status_);
    layout->addWidget(
        split("debuggerSplitter", Qt::Vertical,
              {{locals_, 270}, {split("stackSplitter", Qt::Horizontal, {{stack_, 260}, {tabs_, 470}}), 170}}),
        1);
}

Debugger DebugPanel::debugger() const {
    return stepper::kDebuggers.at(debuggerChoice_->currentIndex());
}

void DebugPanel::say(const QString& text, bool isTrouble) {
    status_->setText(text);
    status_->setStyleSheet(isTrouble ? "color: " + severityColour(Severity::Error).name() : "");
}

void DebugPanel::setActive(bool active) {
    if (std::exchange(isActive_, active) != active)
        run();
}

void DebugPanel::run() {
    background_.abandon();
    if (!isActive_ || !workspace_.isOpen()) {
        showRun({});
        return;
    }
    if (const std::string reason = whyUnread(debugger(), workspace_.pair().side(After)->snapshot); !reason.empty()) {
        showRun({});
        say(toQt(reason + '.'), true);
        return;
    }
    say(tr("Running…"));
    const DebugRequest request{.stageIndices = {workspace_.stageIndexOn(Before), workspace_.stageIndexOn(After)},
                               .inputs = workspace_.debug.inputs,
                               .debugger = debugger(),
                               .choosesSeed = choosesSeed_,
                               .addsExactReading = true,
                               .origin = workspace_.debug.origin};
    background_.run([inspection = workspace_.inspection(),
                     request](const std::stop_token& stop) { return startDebugging(*inspection, request, stop); },
                    [this](std::unique_ptr<DebugSession> session) { showRun(std::move(session)); });
}

void DebugPanel::showRun(std::unique_ptr<DebugSession> session) {
    const std::unique_ptr<DebugSession> earlier = std::exchange(session_, std::move(session));
    const QScopedValueRollback starting(workspace_.debug.isStarting, true);
    states_ = {};
    locals_->showVariables({}, true);
    outputs_->clear();
    stack_->clear();
    wave_->clear();
    showInvocations();
    workspace_.debug.current = {};
    Q_EMIT workspace_.debug.marksChanged();
    if (session_ == nullptr) {
        inputs_->clear();
        return;
    }
    locals_->nameSides(workspace_.titleOf(Before), workspace_.titleOf(After));
    outputs_->setHeaderLabels({tr("Output"), workspace_.titleOf(Before), workspace_.titleOf(After)});
    const Debuggee& after = *session_->side(After);
    choosesSeed_ = false;
    workspace_.debug.inputs = after.inputs;
    inputs_->showRun(after);
    showOutputs();
    const std::optional<Finding> finding = std::exchange(reproducing_, {});
    if (const auto& recording = after.runnable.recording; recording && !recording->whyNot.empty())
        say(tr("The installed RenderDoc could not debug it: %1.").arg(toQt(recording->whyNot)), true);
    else if (!hasStops())
        say(after.ending().isComplete()
                ? tr("No code has a line, so there is nowhere to stop.")
                : tr("This stage cannot be run: %1.").arg(toQt(describe(after.ending(), after.snapshot()))),
            true);
    else if (finding && finding->reproduction)
        goTo(session_->stopAt(finding->reproduction->time));
    else
        goTo(earlier == nullptr || earlier->stops().empty() ? 0 : session_->counterpartOf(*earlier, stop_));
    if (finding)
        locals_->reveal(toQt(finding->variable));
}

void DebugPanel::goTo(Index stop) {
    stop_ = stop;
    Point point = kNowhere;
    for (const Side side : kSides) {
        const Index step = session_->stops()[stop][side];
        states_[side] = step == kNone ? std::nullopt : std::optional(session_->side(side)->stateAt(step));
        point[side] = step == kNone ? kNone : session_->side(side)->steps()[step].instruction;
    }
    states_[LocalsView::kExact] = session_->exactStateAt(stop);
    const Side leading = states_[After] ? After : Before;
    const Snapshot& snapshot = session_->side(leading)->snapshot();
    workspace_.debug.current = session_->lineOf(stop);
    Q_EMIT workspace_.debug.marksChanged();
    workspace_.showRow(workspace_.pair().rowOf(point));
    stack_->clear();
    for (const auto& [frame, variables] : states_[leading].value_or(stepper::StepState{}).frames) {
        const QString name = frame.scope == kNone ? tr("(no scope)") : toQt(snapshot.functionNameOf(frame.scope));
        auto* item = new QTreeWidgetItem(
            stack_, {name, toQt(concat(frame.at.line, " in ", fileName(snapshot.pathOf(frame.at.file))))});
        if (snapshot.isGenerated(frame.scope)) {
            item->setText(1, tr("generated"));
            item->setDisabled(true);
        }
    }
    stack_->setCurrentItem(stack_->topLevelItem(0));

    const Debuggee& after = *session_->side(After);
    const bool isLast = stop + 1 == count(session_->stops());
    QString text = tr("Step %1 of %2.").arg(stop + 1).arg(session_->stops().size());
    if (session_->side(Before) != nullptr && !session_->side(Before)->steps().empty() &&
        (!states_[Before] || !states_[After]))
        text += tr(" Only this stage stops here: %1.").arg(workspace_.titleOf(leading));
    if (isLast || !after.ending().isComplete())
        text += (after.ending().isComplete() ? tr(" Then %1.") : tr(" The run ends early: %1."))
                    .arg(toQt(describe(after.ending(), after.snapshot())));
    if (const auto& recording = after.runnable.recording)
        text += toQt(concat(" Seen in ", recording->title(), ". ", recording->departure));
    say(text, !after.ending().isComplete());
}

void DebugPanel::showFrame(int frame) {
    LocalsView::Columns columns;
    for (std::size_t side = 0; side < columns.size(); ++side) {
        const std::optional<stepper::StepState>& state = states_[side];
        if (!state || frame >= count(state->frames))
            continue;
        const Snapshot& snapshot = session_->side(side == Before ? Before : After)->snapshot();
        columns[side] = {&snapshot.types, state->frames[frame].variables, snapshot.provenance.language};
        std::ranges::copy(state->globals, std::back_inserter(columns[side].variables));
        if (const Position& at = state->frames[frame].frame.at; side == After || !states_[After])
            workspace_.showSourceLine(snapshot.pathOf(at.file), at.line);
    }
    locals_->showVariables(columns, session_->side(Before) != nullptr && !session_->side(Before)->steps().empty());
    showWave();
}

void DebugPanel::showInvocations() {
    invocationChoice_->clear();
    invocationChoice_->setEnabled(session_ != nullptr);
    waveSizeChoice_->setEnabled(session_ != nullptr);
    if (session_ == nullptr)
        return;
    const stepper::Launch& launch = session_->side(After)->launch();
    for (std::uint32_t index = 0; index < std::min(launch.size(), stepper::GroupRun::kMostInvocations); ++index) {
        const QString name = toQt(launch.describe(index));
        invocationChoice_->addItem(name.left(1).toUpper() + name.mid(1));
    }
    invocationChoice_->setCurrentIndex(static_cast<int>(launch.chosen()));
    waveSizeChoice_->setCurrentIndex(waveSizeChoice_->findData(launch.waveSize()));
}

void DebugPanel::chooseInvocation(int index) {
    workspace_.debug.inputs.invocation = index;
    run();
}

/// It runs every lane, so only while it can be seen.
void DebugPanel::showWave() {
    if (tabs_->currentWidget() != wave_ || !hasStops() || stack_->currentItem() == nullptr)
        return;
    const Side side = states_[After] ? After : Before;
    wave_->showWave(*session_->side(side), session_->stops()[stop_][side],
                    stack_->indexOfTopLevelItem(stack_->currentItem()), locals_->chosen());
}

void DebugPanel::showOutputs() {
    const stepper::Outputs none;
    const stepper::Outputs& before = session_->side(Before) == nullptr ? none : session_->side(Before)->outputs();
    const auto textOf = [](const stepper::Output& output) { return toQt(output.text()); };
    outputs_->setColumnHidden(1, session_->side(Before) == nullptr);
    for (const auto& [name, output] : session_->side(After)->outputs()) {
        const bool differs =
            before.contains(name) &&
            !differenceBetween(stepper::Outputs{{name, before.at(name)}}, stepper::Outputs{{name, output}}).empty();
        new QTreeWidgetItem(outputs_, {toQt(name), before.contains(name) ? textOf(before.at(name)) : "",
                                       (differs ? "≠ " : "") + textOf(output)});
    }
}

void DebugPanel::step(Move move, bool forwards) {
    if (hasStops() && !isBusy())
        goTo(session_->destination(stop_, move, forwards, workspace_.debug.breakpoints));
}

void DebugPanel::runToCursor() {
    DebugSession::Breakpoints lines = workspace_.debug.breakpoints;
    const DebugState::Line cursor{workspace_.selection().file, workspace_.selection().line};
    lines.insert(cursor);
    if (!hasStops() || isBusy())
        return;
    const Index stop = session_->destination(stop_, Move::Continue, true, lines);
    if (stop != stop_ && lines.contains(session_->lineOf(stop)))
        goTo(stop);
    else
        say(tr("The rest of this run does not stop at line %1.").arg(cursor.second), true);
}

void DebugPanel::restart() {
    if (hasStops() && !isBusy())
        goTo(0);
}

void DebugPanel::reproduce(Index finding) {
    const Finding& chosen = workspace_.trace().findings.at(finding);
    if (!chosen.reproduction)
        return;
    const QSignalBlocker quiet(debuggerChoice_);
    debuggerChoice_->setCurrentIndex(static_cast<int>(chosen.reproduction->seenIn.empty()
                                                          ? stepper::debuggerNamed(chosen.reproduction->debugger)
                                                          : Debugger::RenderDocLive));
    workspace_.debug.inputs = workspace_.debug.checkedInputs;
    workspace_.debug.inputs.seed = chosen.reproduction->seed;
    workspace_.debug.inputs.waveSize = chosen.reproduction->waveSize;
    for (const auto& [name, value] : chosen.reproduction->steered)
        workspace_.debug.inputs.set(name, value);
    choosesSeed_ = false;
    workspace_.selectFinding(finding);
    reproducing_ = chosen;
    run();
}

} // namespace passlens::ui
