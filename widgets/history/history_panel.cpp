#include "widgets/history/history_panel.h"

#include "core/analysis/variable_view.h"
#include "widgets/history/history_model.h"

#include "widgets/common/text.h"

#include <QCheckBox>
#include <QHBoxLayout>
#include <QHeaderView>
#include <QLineEdit>
#include <QScopedValueRollback>
#include <QTableView>

namespace passlens::ui {

HistoryPanel::HistoryPanel(Workspace& workspace)
    : workspace_(workspace), model_(new HistoryModel(workspace, this)), view_(new QTableView),
      controls_(new QWidget(this)), filter_(new QLineEdit), lossesOnly_(new QCheckBox(tr("Only with losses"))) {
    const int character = fontMetrics().horizontalAdvance(u'0');
    setName(*view_, "Variable history");
    view_->setModel(model_);
    view_->setSelectionMode(QAbstractItemView::SingleSelection);
    view_->setTabKeyNavigation(false);
    view_->setCornerButtonEnabled(false);
    view_->horizontalHeader()->setMinimumSectionSize(character);
    view_->horizontalHeader()->setDefaultSectionSize(character * 15);
    view_->verticalHeader()->setMinimumSectionSize(1);
    view_->verticalHeader()->setDefaultSectionSize(fontMetrics().lineSpacing() + 4);
    view_->verticalHeader()->setSectionResizeMode(QHeaderView::Fixed);
    view_->verticalHeader()->setTextElideMode(Qt::ElideRight);
    filter_->setPlaceholderText(tr("Filter variables"));
    filter_->setClearButtonEnabled(true);
    setName(*filter_, "Variable filter");

    auto* controls = new QHBoxLayout(controls_);
    controls->setContentsMargins({});
    controls->addWidget(filter_);
    controls->addWidget(lossesOnly_);
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(view_);

    connect(&workspace, &Workspace::traceChanged, this, &HistoryPanel::rebuild);
    connect(&workspace, &Workspace::selectionChanged, this, &HistoryPanel::showSelection);
    connect(filter_, &QLineEdit::textChanged, this, &HistoryPanel::rebuild);
    connect(lossesOnly_, &QCheckBox::toggled, this, &HistoryPanel::rebuild);
    connect(view_->selectionModel(), &QItemSelectionModel::selectionChanged, this,
            [this](const QItemSelection& selected) {
                if (updating_ || selected.indexes().size() != 1)
                    return;
                const QScopedValueRollback guard(updating_, true);
                workspace_.selectVariable(model_->variableAt(selected.front().top()));
                workspace_.selectStage(model_->stepAt(selected.front().left()));
            });
    connect(view_->horizontalHeader(), &QHeaderView::sectionClicked, this,
            [this](int column) { workspace_.selectStage(model_->stepAt(column)); });
    // A variable's name leads to the pass that lost it.
    connect(view_->verticalHeader(), &QHeaderView::sectionClicked, this, [this](int row) {
        workspace_.selectVariable(model_->variableAt(row));
        workspace_.selectStage(stageThatLost(workspace_.trace(), model_->variableAt(row)));
    });
}

void HistoryPanel::resizeEvent(QResizeEvent* /*event*/) {
    view_->verticalHeader()->setFixedWidth(width() / 4);
    Q_EMIT view_->verticalHeader()->geometriesChanged(); // The view does not notice by itself.
}

void HistoryPanel::rebuild() {
    if (!workspace_.isOpen())
        return;
    model_->rebuild(filter_->text(), lossesOnly_->isChecked());
    view_->scrollToTop(); // The losses come first.
    showSelection();
}

void HistoryPanel::showSelection() {
    if (updating_)
        return;
    const QScopedValueRollback guard(updating_, true);
    view_->setCurrentIndex(model_->indexOf(workspace_.selection().variable, workspace_.selection().stageIndex));
    view_->scrollTo(view_->currentIndex());
}

} // namespace passlens::ui
