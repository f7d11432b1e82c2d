#include "widgets/findings/known_faults_dialog.h"

#include "core/report/known_faults.h"
#include "widgets/common/text.h"

#include <QDialogButtonBox>
#include <QPushButton>
#include <QSplitter>
#include <QTextBrowser>
#include <QTreeWidget>
#include <QVBoxLayout>

namespace passlens::ui {

KnownFaultsDialog::KnownFaultsDialog(QWidget* parent)
    : QDialog(parent), list_(new QTreeWidget), entry_(new QTextBrowser) {
    constexpr QSize kSize{1240, 640};
    setWindowTitle(tr("Known faults"));
    setAttribute(Qt::WA_DeleteOnClose);
    resize(kSize.boundedTo(parent->size()));
    setUpTree(*list_, "Known faults");
    list_->setHeaderHidden(true);
    setName(*entry_, "Known fault");
    entry_->setOpenExternalLinks(true);
    QTreeWidgetItem* tool = nullptr;
    for (const KnownFault& fault : knownFaults()) {
        if (tool == nullptr || tool->text(0) != toQt(fault.tool)) {
            tool = new QTreeWidgetItem(list_, {toQt(fault.tool)});
            tool->setFlags(Qt::ItemIsEnabled);
            QFont bold = font();
            bold.setBold(true);
            tool->setFont(0, bold);
        }
        (new QTreeWidgetItem(tool, {toQt(fault.title)}))->setData(0, Qt::UserRole, toQt(fault.id));
    }
    list_->expandAll();
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
    QPushButton* const open = buttons->addButton(tr("Open this shader"), QDialogButtonBox::AcceptRole);
    open->setObjectName("Open this shader");
    auto* layout = new QVBoxLayout(this);
    layout->addWidget(split("Known faults and entry", Qt::Horizontal, {{list_, 5}, {entry_, 7}}), 1);
    layout->addWidget(buttons);

    connect(list_, &QTreeWidget::currentItemChanged, this, [this, open] {
        open->setEnabled(current() != nullptr);
        entry_->setMarkdown(current() == nullptr ? QString() : toQt(current()->markdown));
    });
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    connect(buttons, &QDialogButtonBox::accepted, this, [this] {
        if (const KnownFault* const fault = current())
            Q_EMIT shaderChosen(*fault);
        accept();
    });
}

void KnownFaultsDialog::choose(const QString& id) {
    for (QTreeWidgetItemIterator item(list_, QTreeWidgetItemIterator::Selectable); *item != nullptr; ++item) {
        if (id.isEmpty() || (*item)->data(0, Qt::UserRole) == id) {
            list_->setCurrentItem(*item);
            return;
        }
    }
}

const KnownFault* KnownFaultsDialog::current() const {
    const QTreeWidgetItem* const item = list_->currentItem();
    return item == nullptr ? nullptr : knownFaultNamed(item->data(0, Qt::UserRole).toString().toStdString());
}

} // namespace passlens::ui
