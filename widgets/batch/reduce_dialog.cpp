#include "widgets/batch/reduce_dialog.h"

#include "core/reduce/bundle.h"
#include "core/support/files.h"
#include "widgets/common/text.h"

#include <QCheckBox>
#include <QDialogButtonBox>
#include <QDir>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QSpinBox>

namespace passlens::ui {

ReduceDialog::ReduceDialog(Request request, Finding finding, QWidget* parent)
    : QDialog(parent), request_(std::move(request)), finding_(std::move(finding)),
      folder_(new QLineEdit(QDir::current().filePath(toQt(finding_.check) + "-bundle"))),
      anonymize_(new QCheckBox(tr("Rename everything, and drop comments and paths"))), budget_(new QSpinBox),
      status_(plainLabel()), run_(new QPushButton(tr("Start"))), open_(new QPushButton(tr("Open the bundle"))) {
    constexpr int kLongestBudget = 86'400;
    setWindowTitle(tr("Cut down to a bug report"));
    setAttribute(Qt::WA_DeleteOnClose);
    setMinimumWidth(fontMetrics().horizontalAdvance(u'0') * 72);
    folder_->setObjectName("Bundle folder");
    anonymize_->setObjectName("Anonymize");
    run_->setObjectName("Start reducing");
    open_->setObjectName("Open the bundle");
    status_->setObjectName("Reduce status");
    budget_->setRange(1, kLongestBudget);
    budget_->setValue(static_cast<int>(repro::ReduceOptions().budget.count()));
    budget_->setSuffix(tr(" s"));
    open_->setEnabled(false);
    QLabel* subject = plainLabel(toQt(concat(finding_.message, " (", finding_.check, ", ", finding_.pass, ')')));
    for (QLabel* label : {subject, status_})
        label->setWordWrap(true);
    status_->setMinimumHeight(fontMetrics().lineSpacing() * 3);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
    for (QPushButton* button : {run_, open_})
        buttons->addButton(button, QDialogButtonBox::ActionRole);
    auto* form = new QFormLayout(this);
    form->addRow(tr("Keep"), subject);
    form->addRow(tr("New &folder"), folder_);
    form->addRow(tr("&Time limit"), budget_);
    form->addRow(tr("&Anonymize"), anonymize_);
    form->addRow(status_);
    form->addRow(buttons);
    run_->setDefault(true); // Only now, when the button has its dialog.
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    connect(run_, &QPushButton::clicked, this, [this] { background_.isBusy() ? background_.stop() : start(); });
    connect(open_, &QPushButton::clicked, this, [this] {
        Q_EMIT openRequested(folder_->text());
        accept();
    });
}

void ReduceDialog::start() {
    run_->setText(tr("Stop, and keep the best so far"));
    const repro::ReduceOptions options{finding_.check, finding_.pass, finding_.variable, anonymize_->isChecked(),
                                       std::chrono::seconds(budget_->value())};
    const auto show = [this](const repro::Progress& progress) {
        QMetaObject::invokeMethod(this, [this, text = toQt(describe(progress))] { status_->setText(text); });
    };
    background_.run(
        [request = request_, options, show, folder = folder_->text().toStdString()](const std::stop_token& stop) {
            try {
                repro::requireRoomForBundle(folder);
                const repro::Reduction reduction = repro::reduce(request, options, stop, show);
                writeBundle(reduction, folder);
                return std::pair(true, describe(reduction) + " The bundle's issue.md is the text for a bug report.");
            } catch (const UserError& userError) {
                return std::pair(false, userError.error.message);
            }
        },
        [this](const std::pair<bool, std::string>& result) {
            run_->setText(tr("Start"));
            open_->setEnabled(result.first);
            (result.first ? open_ : run_)->setDefault(true);
            status_->setText(toQt(result.second));
        });
}

} // namespace passlens::ui
