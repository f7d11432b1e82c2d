#include "widgets/log/log_panel.h"

#include "widgets/common/appearance.h"
#include "widgets/common/text.h"

#include <QListWidget>
#include <QPlainTextEdit>

namespace passlens::ui {

LogPanel::LogPanel() : list_(new QListWidget), text_(new QPlainTextEdit) {
    setName(*list_, "Compile errors");
    setName(*text_, "Compiler log");
    text_->setReadOnly(true);
    text_->setAcceptDrops(false);
    text_->setPlaceholderText(tr("The compiler and the optimiser printed nothing."));
    addWidget(list_);
    addWidget(text_);
    list_->hide();
    const auto chosen = [this] {
        if (list_->currentRow() >= 0)
            Q_EMIT errorChosen(errors_[list_->currentRow()]);
    };
    connect(list_, &QListWidget::currentRowChanged, this, chosen);
    connect(list_, &QListWidget::itemClicked, this, chosen);
}

void LogPanel::showLog(const std::string& log, std::vector<Diagnostic> errors) {
    if (const QString text = toQt(trimmed(log)); text != text_->toPlainText())
        text_->setPlainText(text);
    list_->clear();
    errors_ = std::move(errors);
    for (const Diagnostic& error : errors_) {
        list_->addItem(
            severityMark(Severity::Error) + ' ' +
            toQt(concat(error.line == 0 ? "" : concat(fileName(error.file), ':', error.line, ": "), error.message)));
        list_->item(list_->count() - 1)->setForeground(severityColour(Severity::Error));
    }
    list_->setVisible(!errors_.empty());
    list_->setCurrentRow(0);
}

void LogPanel::setCodeFont(const QFont& font) {
    text_->setFont(font);
}

} // namespace passlens::ui
