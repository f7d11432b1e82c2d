#include "widgets/window/banner.h"

#include "core/report/summary.h"
#include "widgets/common/appearance.h"
#include "widgets/common/text.h"

#include <QGridLayout>
#include <QLabel>
#include <QPushButton>

namespace passlens::ui {
namespace {

QLabel* makeLabel(const char* name) {
    QLabel* label = plainLabel();
    label->setObjectName(name);
    label->setWordWrap(true);
    label->setTextInteractionFlags(Qt::TextSelectableByMouse);
    return label;
}

/// Empty unless the last stage is a repair. The verdict counts all that was ever found, and so would hide its work.
QString outcomeOfRepair(const Trace& trace) {
    const std::vector<Stage>& stages = trace.stages;
    if (stages.size() < 2 || stages.back().work != Stage::Work::Repairs)
        return {};
    const auto left = std::ranges::count_if(
        trace.groups, [](const FindingGroup& group) { return !group.healed && group.severity != Severity::Note; });
    return toQt(concat(" The repair leaves ",
                       left == 0 ? "no error or warning" : counted(left, "error or warning", "errors or warnings"),
                       ", and takes variable coverage from ", percent(stages[stages.size() - 2].variableCoverage),
                       " to ", percent(stages.back().variableCoverage), '.'));
}

} // namespace

Banner::Banner()
    : error_(makeLabel("Error")), errorRow_(makeErrorRow()), traceRows_(new QWidget), verdict_(makeLabel("Verdict")),
      tools_(makeLabel("Tools")), remarks_(makeLabel("Remarks")), runPasses_(new QPushButton(tr("Run passes on it"))),
      recompile_(new QPushButton(tr("Recompile from embedded source"))),
      findSource_(new QPushButton(tr("Find source in folder…"))), findPdb_(new QPushButton(tr("Find the PDB…"))),
      save_(new QPushButton(tr("Save the result…"))) {
    QFont bold = verdict_->font();
    bold.setBold(true);
    verdict_->setFont(bold);
    auto* rows = new QGridLayout(traceRows_);
    rows->setContentsMargins(8, 3, 8, 3);
    rows->setVerticalSpacing(1);
    rows->setColumnStretch(0, 1);
    int position = 0;
    for (QLabel* label : {verdict_, tools_, remarks_})
        rows->addWidget(label, position++, 0);
    position = 1;
    for (QPushButton* button : {findPdb_, findSource_, runPasses_, recompile_, save_})
        rows->addWidget(button, 0, position++, 2, 1);
    findPdb_->setObjectName("Find the PDB");
    connect(findPdb_, &QPushButton::clicked, this, &Banner::pdbRequested);
    runPasses_->setObjectName("Run passes");
    recompile_->setObjectName("Recompile");
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(errorRow_);
    layout->addWidget(traceRows_);
    errorRow_->hide();
    traceRows_->hide();
    connect(save_, &QPushButton::clicked, this, &Banner::saveRequested);
    connect(runPasses_, &QPushButton::clicked, this, &Banner::passesRequested);
    connect(recompile_, &QPushButton::clicked, this, &Banner::recompileRequested);
    connect(findSource_, &QPushButton::clicked, this, &Banner::sourceFolderRequested);
}

QWidget* Banner::makeErrorRow() {
    auto* row = new QWidget;
    row->setAutoFillBackground(true);
    auto* dismiss = new QPushButton(tr("Dismiss"));
    auto* layout = new QHBoxLayout(row);
    layout->setContentsMargins(8, 4, 8, 4);
    layout->addWidget(error_, 1);
    layout->addWidget(dismiss);
    connect(dismiss, &QPushButton::clicked, row, &QWidget::hide);
    return row;
}

void Banner::showTrace(const Trace& trace, bool busy) {
    const auto worst = std::ranges::find_if(
        trace.groups, [&](const FindingGroup& group) { return !trace.info.isComparison || !group.healed; });
    const bool isSerious = worst != trace.groups.end() && worst->severity != Severity::Note;
    QPalette colours;
    if (!busy && (isSerious || whyNotInspected(trace).empty()))
        colours.setColor(QPalette::WindowText, isSerious ? severityColour(worst->severity) : goodColour());
    verdict_->setPalette(colours);
    const QString mark = isSerious ? severityMark(worst->severity) + ' ' : QString();
    const QString progress = trace.info.passes == "none"
                                 ? tr("Checking…")
                                 : tr("Running passes: %1 so far…").arg(trace.stages.back().number);
    verdict_->setText(busy ? progress : mark + toQt(verdictOf(trace)) + outcomeOfRepair(trace));
    tools_->setText(toQt(toolsOf(trace)));
    remarks_->setText(toQt(join(trace.info.remarks, " ")));
    remarks_->setVisible(!trace.info.remarks.empty());
    const bool noPassRan = !busy && !nextStepOf(trace).empty();
    runPasses_->setVisible(noPassRan);
    save_->setVisible(!busy && trace.generated);
    findPdb_->setVisible(trace.info.locals == Locals::PdbMissing || trace.info.locals == Locals::PdbMismatched);
    recompile_->setVisible(!busy && trace.info.canRecompile);
    findSource_->setVisible(std::ranges::any_of(trace.stages.front().snapshot->files, [](const SourceFile& file) {
        return file.origin == SourceFile::Origin::Missing && !file.isBuiltIn();
    }));
    traceRows_->show();
}

void Banner::showError(const QString& message) {
    QPalette colours;
    colours.setColor(QPalette::Window, blend(colours.window().color(), severityColour(Severity::Error), 0.2));
    errorRow_->setPalette(colours);
    error_->setText(message);
    errorRow_->setVisible(!message.isEmpty());
}

} // namespace passlens::ui
