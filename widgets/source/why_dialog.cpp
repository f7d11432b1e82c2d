#include "widgets/source/why_dialog.h"

#include "core/explain/why.h"
#include "core/support/files.h"
#include "widgets/common/text.h"

#include <QDialogButtonBox>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QVBoxLayout>

#include <variant>

namespace passlens::ui {

WhyDialog::WhyDialog(const Request& request, const explain::Question& question, QWidget* parent)
    : QDialog(parent), text_(new QPlainTextEdit(tr("Following it through the passes, and trying what might help…"))),
      buttons_(new QDialogButtonBox(QDialogButtonBox::Close)) {
    setWindowTitle(tr("'%1' at line %2").arg(toQt(question.variable)).arg(question.line));
    setAttribute(Qt::WA_DeleteOnClose);
    setName(*text_, "Answer");
    text_->setReadOnly(true);
    auto* layout = new QVBoxLayout(this);
    layout->addWidget(text_);
    layout->addWidget(buttons_);
    resize(fontMetrics().horizontalAdvance(u'0') * 100, fontMetrics().lineSpacing() * 17);
    connect(buttons_, &QDialogButtonBox::rejected, this, &QDialog::reject);
    using Result = std::variant<explain::Answer, std::string>;
    background_.run(
        [request, question](const std::stop_token& stop) -> Result {
            try {
                return explain::answer(request, question, stop);
            } catch (const UserError& userError) {
                return userError.error.message;
            }
        },
        [this, request](const Result& result) {
            if (const auto* answer = std::get_if<explain::Answer>(&result))
                showAnswer(*answer, request);
            else
                text_->setPlainText(toQt(std::get<std::string>(result)));
        });
}

void WhyDialog::showAnswer(const explain::Answer& answer, const Request& request) {
    const QString wholeText = toQt(textOf(answer, false));
    QTextCharFormat heading;
    heading.setFontWeight(QFont::Bold);
    text_->clear();
    QTextCursor cursor(text_->document());
    cursor.insertText(wholeText.section(u'\n', 0, 0), heading);
    cursor.insertText("\n\n" + wholeText.section(u'\n', 1).trimmed(), QTextCharFormat());
    text_->moveCursor(QTextCursor::Start);
    if (answer.isRecompiled) {
        addButton(tr("Show the passes"), [this, request = request]() mutable {
            request.recompile = true;
            Q_EMIT requestChosen(request);
        });
    } else if (const Index stage = answer.verdict.stage.value_or(0); stage > 0) {
        addButton(tr("Go to stage %1").arg(stage), [this, stage] { Q_EMIT stageChosen(stage); });
    }
    for (const explain::Remedy& remedy : answer.remedies) {
        QString text = toQt(remedy.kind == explain::Remedy::Kind::Without ? "leave those out" : remedy.summary);
        text.front() = text.front().toUpper();
        addButton(text, [this, remedy] { Q_EMIT requestChosen(remedy.request); });
    }
}

void WhyDialog::addButton(const QString& text, const std::function<void()>& action) {
    connect(buttons_->addButton(withoutMnemonics(text), QDialogButtonBox::ActionRole), &QPushButton::clicked, this,
            [this, action] {
                action();
                accept();
            });
}

} // namespace passlens::ui
