#include "widgets/batch/batch_dialog.h"

#include "core/capture/capture.h"
#include "core/report/summary.h"
#include "core/support/files.h"
#include "widgets/common/appearance.h"
#include "widgets/common/text.h"

#include <QComboBox>
#include <QFileDialog>
#include <QGridLayout>
#include <QHeaderView>
#include <QHideEvent>
#include <QLabel>
#include <QLineEdit>
#include <QProgressBar>
#include <QPushButton>
#include <QSpinBox>
#include <QSplitter>
#include <QThread>
#include <QTreeWidget>

namespace passlens::ui {
namespace {

enum Column : std::uint8_t { Shader, Errors, Warnings, Lines, Variables, Verdict };

} // namespace

BatchDialog::BatchDialog(Request common, QWidget* parent)
    : QDialog(parent), common_(std::move(common)), input_(new QLineEdit), format_(new QComboBox),
      output_(new QLineEdit), baseline_(new QLineEdit), jobs_(new QSpinBox), run_(new QPushButton(tr("Run"))),
      causes_(new QTreeWidget), table_(new QTreeWidget), progress_(new QProgressBar), status_(plainLabel()) {
    setWindowTitle(tr("Report on many shaders"));
    resize(1200, 640);
    layOut();
    connect(run_, &QPushButton::clicked, this, [this] { isBusy() ? background_.stop() : start(input_->text()); });
    // A default button would also take the Enter that opens a row, and start the batch again.
    run_->setAutoDefault(false);
    for (const QLineEdit* field : {input_, baseline_, output_})
        connect(field, &QLineEdit::returnPressed, this, [this] {
            if (!isBusy())
                start(input_->text());
        });
    connect(format_, &QComboBox::currentIndexChanged, output_, [this](int index) { output_->setEnabled(index > 0); });
    for (const QTreeWidget* tree : {causes_, table_})
        connect(tree, &QTreeWidget::itemActivated, this, [this](const QTreeWidgetItem* row) {
            if (const QVariant item = row->data(Shader, Qt::UserRole); item.isValid())
                Q_EMIT shaderChosen(list_.items.at(item.toInt()).request);
        });
}

void BatchDialog::layOut() {
    constexpr int kMostJobs = 256;
    setUpTree(*causes_, "Batch causes");
    causes_->setHeaderLabels({tr("Cause, by what is lost"), tr("Example")});
    causes_->setColumnWidth(0, fontMetrics().horizontalAdvance(u'0') * 76);
    setUpTree(*table_, "Batch results");
    table_->setHeaderLabels(
        {tr("Shader"), tr("Errors"), tr("Warnings"), tr("Lines %"), tr("Variables %"), tr("Verdict")});
    table_->setRootIsDecorated(false);
    table_->setSortingEnabled(true);
    table_->sortByColumn(Errors, Qt::DescendingOrder);
    table_->setColumnWidth(Shader, fontMetrics().horizontalAdvance(u'0') * 30);
    for (const int column : {Errors, Warnings, Lines, Variables})
        table_->header()->setSectionResizeMode(column, QHeaderView::ResizeToContents);
    setName(*format_, "Export format");
    format_->addItem(tr("No export"));
    for (const auto& [label, format] :
         {std::pair("HTML", "html"), {"Markdown", "markdown"}, {"SARIF", "sarif"}, {"JSON", "json"}, {"text", "text"}})
        format_->addItem(tr("Export as %1 to").arg(label), format);
    output_->setObjectName("Export path");
    output_->setEnabled(false);
    input_->setPlaceholderText(tr("A folder, a manifest in JSON, or a RenderDoc capture"));
    baseline_->setPlaceholderText(tr("A baseline or an earlier JSON report, to count only new findings"));
    setName(*jobs_, "Shaders at a time");
    jobs_->setRange(1, kMostJobs);
    jobs_->setValue(QThread::idealThreadCount());
    jobs_->setSuffix(tr(" at a time"));
    run_->setObjectName("Run batch");
    status_->setObjectName("Batch status");
    status_->setWordWrap(true);
    progress_->hide();

    auto* grid = new QGridLayout(this);
    const auto addBrowser = [this, grid](const QString& label, int row, int column, QLineEdit* target,
                                         const std::function<QString()>& choose) {
        auto* button = new QPushButton(label);
        button->setAutoDefault(false);
        grid->addWidget(button, row, column);
        connect(button, &QPushButton::clicked, this, [target, choose] {
            if (const QString path = choose(); !path.isEmpty())
                target->setText(path);
        });
    };
    const auto chooseJson = [this] { return QFileDialog::getOpenFileName(this, {}, {}, "JSON (*.json)"); };
    int row = 0;
    for (const auto& [label, field, name] :
         {std::tuple<QWidget*, QWidget*, QString>(plainLabel(tr("Shaders")), input_, tr("Shaders")),
          {plainLabel(tr("Baseline")), baseline_, tr("Baseline")},
          {format_, output_, tr("Export to")}}) {
        field->setAccessibleName(name);
        grid->addWidget(label, row, 0);
        grid->addWidget(field, row++, 1);
    }
    addBrowser(tr("Folder…"), 0, 2, input_, [this] { return QFileDialog::getExistingDirectory(this); });
    addBrowser(tr("Manifest…"), 0, 3, input_, chooseJson);
    addBrowser(tr("Choose…"), 1, 2, baseline_, chooseJson);
    addBrowser(tr("Choose…"), 2, 2, output_, [this] { return QFileDialog::getSaveFileName(this); });
    grid->addWidget(jobs_, 1, 3);
    grid->addWidget(run_, 2, 3);
    grid->addWidget(split("Causes and shaders", Qt::Vertical, {{causes_, 1}, {table_, 1}}), 3, 0, 1, 4);
    grid->addWidget(status_, 4, 0, 1, 2);
    grid->addWidget(progress_, 4, 2, 1, 2);
    grid->setColumnStretch(1, 1);
    grid->setRowStretch(3, 1);
}

void BatchDialog::start(const QString& input) {
    input_->setText(input);
    Request request = common_;
    request.input = input.toStdString();
    if (!capture::isCapture(request.input)) {
        report(input);
        return;
    }
    // RenderDoc may take a while, and what it reads is kept.
    status_->setText(tr("RenderDoc is reading the capture…"));
    run_->setText(tr("Stop"));
    background_.run(
        [request](const std::stop_token& stop) -> QString {
            try {
                capture::readCapture(request, stop);
                return {};
            } catch (const UserError& userError) {
                return toQt(userError.error.message);
            }
        },
        [this, input](const QString& trouble) { trouble.isEmpty() ? report(input) : finish(trouble); });
}

void BatchDialog::report(const QString& input) try {
    if (input.isEmpty() || (output_->isEnabled() && output_->text().isEmpty()))
        throw UserError(
            InputError{input.isEmpty() ? "Choose a folder or a manifest." : "Say where to export to.", {}, {}});
    batch::WorkList list = batch::listWork({input.toStdString()}, common_);
    table_->clear();
    causes_->clear();
    digests_.clear();
    items_.clear();
    list_ = std::move(list);
    ++runs_;
    progress_->setRange(0, count(list_.items));
    progress_->setValue(0);
    progress_->show();
    run_->setText(tr("Stop"));
    status_->setText(tr("Starting…"));
    clock_.start();
    const batch::ReportOptions options{.format = format_->currentData().toString().toStdString(),
                                       .output = output_->text().toStdString(),
                                       .jobs = jobs_->value(),
                                       .baseline = baseline_->text().toStdString()};
    background_.run(
        [this, list = list_, options, input, run = runs_](const std::stop_token& stop) -> QString {
            try {
                OutputFiles outputs({input.toStdString()});
                batch::report(list, options, outputs, stop, [this, run](Index item, const batch::Outcome& outcome) {
                    QMetaObject::invokeMethod(this, [this, run, item, outcome] {
                        if (run == runs_)
                            addRow(item, outcome);
                    });
                });
                return {};
            } catch (const UserError& userError) {
                return toQt(userError.error.message);
            }
        },
        [this](const QString& trouble) { finish(trouble); });
} catch (const UserError& userError) {
    status_->setText(toQt(userError.error.message));
    if (!background_.isBusy())
        run_->setText(tr("Run"));
}

void BatchDialog::addRow(Index item, const batch::Outcome& outcome) {
    const Digest& digest = digests_.emplace_back(outcome.digest);
    items_.push_back(item);
    auto* row = new QTreeWidgetItem({toQt(digest.name).remove(input_->text() + '/')});
    row->setData(Shader, Qt::UserRole, item);
    row->setText(Verdict, digest.isReadable ? toQt(digest.verdict)
                                            : tr("Not read: ") + toQt(digest.verdict).remove(toQt(digest.name) + ": "));
    for (const int column : {Shader, Verdict})
        row->setToolTip(column, tooltip(row->text(column)));
    if (digest.isReadable) {
        row->setData(Errors, Qt::DisplayRole, digest.groupsOf(Severity::Error));
        row->setData(Warnings, Qt::DisplayRole, digest.groupsOf(Severity::Warning));
    }
    for (const auto& [column, share] : {std::pair(Lines, digest.lineCoverage), {Variables, digest.variableCoverage}})
        if (share)
            row->setData(column, Qt::DisplayRole, toQt(percent(share)).chopped(1).toInt());
    if (!digest.notInspected.empty() || digest.groupsOf(Severity::Error) > 0)
        row->setForeground(Verdict, severityColour(Severity::Error));
    table_->addTopLevelItem(row);
    progress_->setValue(table_->topLevelItemCount());
    status_->setText(
        toQt(progressOf(progress_->value(), progress_->maximum(), static_cast<double>(clock_.elapsed()) / 1000)));
}

void BatchDialog::showCauses() {
    causes_->clear();
    QTreeWidgetItem* loss = nullptr;
    for (const Cause& cause : rankedCauses(digests_)) {
        const Digest::Group& example = cause.example;
        if (loss == nullptr || loss->text(0) != toQt(describe(example.loss))) {
            loss = new QTreeWidgetItem(causes_, {toQt(describe(example.loss))});
            loss->setForeground(0, mutedText());
            loss->setExpanded(true);
        }
        auto* row = new QTreeWidgetItem(loss, {severityMark(example.severity) + ' ' + toQt(cause.headline()),
                                               toQt(concat(fileName(example.place), ": ", example.message))});
        row->setToolTip(1, tooltip(row->text(1)));
        (new QTreeWidgetItem(row, {tr("What to do: ") + toQt(cause.remedy())}))->setFirstColumnSpanned(true);
        for (const Cause::Occurrence& each : cause.shaders)
            (new QTreeWidgetItem(row, {toQt(digests_[each.digest].name).remove(input_->text() + '/'),
                                       toQt(digests_[each.digest].groups[each.group].message)}))
                ->setData(Shader, Qt::UserRole, items_[each.digest]);
    }
}

void BatchDialog::finish(const QString& trouble) {
    showCauses();
    run_->setText(tr("Run"));
    progress_->hide();
    QString summary =
        tr("%1 of %2 done. Double-click a shader to open it.").arg(table_->topLevelItemCount()).arg(list_.items.size());
    if (!list_.leftOut.empty())
        summary += toQt(concat(" Left out: ", counted(count(list_.leftOut), "file"), "; hover here to see why."));
    status_->setToolTip(tooltip(toQt(join(describeLeftOut(list_.leftOut), "\n\n")).remove(input_->text() + '/')));
    status_->setText(trouble.isEmpty() ? summary : trouble);
}

void BatchDialog::hideEvent(QHideEvent* event) {
    if (!event->spontaneous())
        background_.stop();
    QDialog::hideEvent(event);
}

} // namespace passlens::ui
