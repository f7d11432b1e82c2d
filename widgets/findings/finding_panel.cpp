#include "widgets/findings/finding_panel.h"

#include "core/report/summary.h"
#include "widgets/common/appearance.h"
#include "widgets/common/text.h"
#include "widgets/findings/finding_model.h"

#include <QComboBox>
#include <QHBoxLayout>
#include <QHeaderView>
#include <QLineEdit>
#include <QPushButton>
#include <QScopedValueRollback>
#include <QSplitter>
#include <QTextBrowser>
#include <QTreeView>

namespace passlens::ui {
namespace {

QString escaped(std::string_view text) {
    return toQt(text).toHtmlEscaped();
}

} // namespace

FindingPanel::FindingPanel(Workspace& workspace)
    : workspace_(workspace), model_(new FindingModel(workspace, this)), view_(makeTree("Findings")),
      controls_(new QWidget(this)), filter_(new QLineEdit), severity_(new QComboBox), explanation_(new QTextBrowser),
      reproduce_(new QPushButton(tr("Reproduce in the debugger"))) {
    view_->setModel(model_);
    view_->header()->setStretchLastSection(false);
    view_->header()->setSectionResizeMode(FindingModel::Message, QHeaderView::Stretch);
    for (const auto& [column, characters] :
         {std::pair(FindingModel::Where, 14), {FindingModel::Pass, 24}, {FindingModel::CheckId, 17}})
        view_->setColumnWidth(column, fontMetrics().horizontalAdvance(u'0') * characters);

    setName(*explanation_, "Explanation");
    explanation_->setOpenLinks(false);
    setName(*filter_, "Finding filter");
    filter_->setPlaceholderText(tr("Filter findings"));
    filter_->setClearButtonEnabled(true);
    setName(*severity_, "Severities shown");
    severity_->addItems({tr("Errors"), tr("Errors and warnings"), tr("All severities")});
    severity_->setCurrentIndex(static_cast<int>(Severity::Note));

    auto* controls = new QHBoxLayout(controls_);
    controls->setContentsMargins({});
    auto* deep = new QPushButton(tr("Run the deep checks"));
    deep->setToolTip(tr("Run the shader at each stage to find wrong values, and run the passes a second time"));
    connect(deep, &QPushButton::clicked, &workspace.debug, &DebugState::deepChecksRequested);
    reproduce_->setObjectName("Reproduce");
    reproduce_->setToolTip(tr("Open the debugger with this finding's inputs, at the step where it shows"));
    reproduce_->hide();
    connect(reproduce_, &QPushButton::clicked, this,
            [this] { Q_EMIT workspace_.debug.reproduceRequested(workspace_.selection().finding); });
    controls->addStretch();
    controls->addWidget(reproduce_);
    controls->addWidget(deep);
    controls->addWidget(filter_);
    controls->addWidget(severity_);
    auto* splitter = new QSplitter;
    splitter->setObjectName("findingsSplitter");
    splitter->addWidget(view_);
    splitter->addWidget(explanation_);
    splitter->setSizes({9400, 4200});
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(splitter);

    connect(&workspace, &Workspace::traceChanged, this, &FindingPanel::rebuild);
    connect(&workspace, &Workspace::selectionChanged, this, &FindingPanel::showSelection);
    connect(filter_, &QLineEdit::textChanged, this, &FindingPanel::rebuild);
    connect(severity_, &QComboBox::currentIndexChanged, this, &FindingPanel::rebuild);
    const auto chosen = [this](const QModelIndex& index) {
        if (!updating_ && index.isValid())
            workspace_.selectFinding(model_->findingAt(index));
    };
    connect(view_, &QTreeView::clicked, this, chosen);
    connect(view_->selectionModel(), &QItemSelectionModel::selectionChanged, this,
            [chosen](const QItemSelection& selected) { chosen(selected.indexes().value(0)); });
}

void FindingPanel::rebuild() {
    if (!workspace_.isOpen())
        return;
    model_->rebuild(filter_->text(), static_cast<Severity>(severity_->currentIndex()));
    showSelection();
}

void FindingPanel::showSelection() {
    const QScopedValueRollback guard(updating_, true);
    const Index finding = workspace_.selection().finding;
    if (!view_->currentIndex().isValid() || model_->findingAt(view_->currentIndex()) != finding) {
        view_->setCurrentIndex(model_->indexOf(finding));
        view_->scrollTo(view_->currentIndex());
    }
    reproduce_->setVisible(finding != kNone && workspace_.trace().findings[finding].reproduction);
    if (const QString html = explanation(); explanation_->property("shown") != html) {
        explanation_->setProperty("shown", html);
        explanation_->setHtml(html);
    }
}

QString FindingPanel::explanation() const {
    const Trace& trace = workspace_.trace();
    const QString paragraph = "<p style='margin:0 0 3px 0'>";
    if (workspace_.selection().finding == kNone) {
        QString html =
            paragraph + (trace.findings.empty() ? tr("Nothing was found.")
                                                : tr("Choose a finding to see what a debugger will show, and why."));
        html += paragraph + escaped(reachOf(trace));
        for (const std::string& line : skippedChecksOf(trace))
            html += paragraph + escaped(line);
        return html;
    }
    const Finding& finding = trace.findings[workspace_.selection().finding];
    QString html = paragraph +
                   QString("<b style='color:%1'>%2:</b> ")
                       .arg(severityColour(finding.severity).name(), toQt(nameOf(finding.severity))) +
                   "<b>" + escaped(finding.message) + "</b>";
    html += paragraph + escaped(finding.consequence);
    if (finding.before && finding.after)
        html += paragraph + tr("Before: <b>%1</b>. After: <b>%2</b>.")
                                .arg(escaped(describe(*finding.before)), escaped(describe(*finding.after)));
    html += paragraph +
            escaped(concat("This is ", blameFor(finding, trace),
                           finding.inlinedAt.empty() ? "" : concat(", in the copy inlined at ", finding.inlinedAt),
                           finding.healedAt ? concat(", and is ", healingOf(finding, trace)) : "", "."));
    if (!finding.detail.empty())
        html += "<pre style='white-space:pre-wrap'>" + escaped(finding.detail) + "</pre>";
    return html;
}

void FindingPanel::selectNext(bool forwards) {
    const std::vector<Index> shown = model_->shownFindings();
    if (shown.empty())
        return;
    const auto position = static_cast<Index>(std::ranges::find(shown, workspace_.selection().finding) - shown.begin());
    const Index next = position == count(shown) && forwards ? 0 : position + (forwards ? 1 : -1);
    workspace_.selectFinding(shown[(next + count(shown)) % count(shown)]);
}

} // namespace passlens::ui
