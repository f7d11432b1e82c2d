#include "widgets/findings/finding_panel.h"

#include "widgets/common/text.h"
#include "widgets/findings/finding_model.h"

#include <QComboBox>
#include <QHBoxLayout>
#include <QHeaderView>
#include <QLineEdit>
#include <QPushButton>
#include <QScopedValueRollback>
#include <QTreeView>

namespace passlens::ui {

FindingPanel::FindingPanel(Workspace& workspace)
    : workspace_(workspace), model_(new FindingModel(workspace, this)), view_(makeTree("Findings")),
      controls_(new QWidget(this)), filter_(new QLineEdit), severity_(new QComboBox) {
    view_->setModel(model_);
    view_->header()->setStretchLastSection(false);
    view_->header()->setSectionResizeMode(FindingModel::Message, QHeaderView::Stretch);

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
    controls->addWidget(deep);
    controls->addWidget(filter_);
    controls->addWidget(severity_);
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(view_);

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

void FindingPanel::resizeEvent(QResizeEvent* /*event*/) {
    constexpr int kWidePanel = 165; // In characters.
    const int character = fontMetrics().horizontalAdvance(u'0');
    const bool isWide = width() >= character * kWidePanel;
    if (std::exchange(isWide_, isWide) == isWide)
        return; // The user's own widths stay.
    view_->setColumnWidth(FindingModel::Where, character * (isWide ? 25 : 14));
    view_->setColumnWidth(FindingModel::Pass, character * 28);
    view_->setColumnWidth(FindingModel::CheckId, character * (isWide ? 22 : 17));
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
