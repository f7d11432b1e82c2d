#include "widgets/window/options_dialog.h"

#include "core/frontends/compiler_arguments.h"
#include "core/frontends/toolchain.h"
#include "widgets/common/text.h"

#include <QDialog>
#include <QDialogButtonBox>
#include <QDir>
#include <QFormLayout>
#include <QLineEdit>
#include <QPlainTextEdit>

namespace passlens::ui {
namespace {

class FormDialog : public QDialog {
public:
    FormDialog(const QString& title, QWidget* parent) : QDialog(parent), form_(new QFormLayout(this)) {
        setWindowTitle(title);
        setMinimumWidth(fontMetrics().horizontalAdvance(u'0') * 90);
    }

    QPlainTextEdit* addLines(const QString& label, const std::string& text, const QString& hint, int lines = 4) {
        auto* edit = new QPlainTextEdit(toQt(text));
        setName(*edit, label);
        edit->setPlaceholderText(hint);
        edit->setTabChangesFocus(true);
        edit->setFixedHeight(fontMetrics().lineSpacing() * (lines + 1));
        form_->addRow(label, edit);
        return edit;
    }

    QLineEdit* addLine(const QString& label, const std::string& text, const QString& hint) {
        auto* edit = new QLineEdit(toQt(text));
        setName(*edit, label);
        edit->setPlaceholderText(hint);
        form_->addRow(label, edit);
        return edit;
    }

    bool ask() {
        auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
        form_->addRow(buttons);
        connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
        connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
        return exec() == QDialog::Accepted;
    }

private:
    QFormLayout* form_;
};

std::vector<std::string> linesOf(const QPlainTextEdit* edit) {
    std::vector<std::string> lines;
    for (const QString& line : edit->toPlainText().split(u'\n'))
        if (!line.trimmed().isEmpty())
            lines.push_back(line.trimmed().toStdString());
    return lines;
}

} // namespace

std::optional<Request> editOptions(Request request, QWidget* parent) {
    FormDialog dialog("Compile options", parent);
    const auto* includes = dialog.addLines("Include folders", join(request.includeFolders, "\n"), "One on each line");
    const auto* defines = dialog.addLines("Defines", join(request.defines, "\n"), "NAME=VALUE, one on each line");
    const auto* arguments = dialog.addLine("Other arguments", joinCommandLine(request.compilerArguments),
                                           "In DXC's spelling, such as -enable-16bit-types -HV 2021");
    const auto* sources =
        dialog.addLines("Source folders", join(request.sourceFolders, "\n"),
                        "For source that a module names but does not embed: FOLDER or PREFIX=FOLDER", 2);
    if (!dialog.ask())
        return std::nullopt;
    request.includeFolders = linesOf(includes);
    request.defines = linesOf(defines);
    request.compilerArguments = splitCommandLine(arguments->text().toStdString());
    request.sourceFolders = linesOf(sources);
    return request;
}

std::optional<Request> askForCommand(const Request& request, QWidget* parent) {
    FormDialog dialog("A compiler's command line", parent);
    const auto* command = dialog.addLines(
        "Command", request.command,
        "dxc -T ps_6_6 -E main -D QUALITY=2 -I shaders shaders/lit.hlsl -Fo lit.spv\nor @arguments.rsp", 7);
    const auto* folder = dialog.addLine(
        "Working folder", request.workingFolder.empty() ? QDir::currentPath().toStdString() : request.workingFolder,
        "Where relative paths start");
    if (!dialog.ask() || command->toPlainText().trimmed().isEmpty())
        return std::nullopt;
    Request fresh;
    copyPrograms(request, fresh);
    fresh.limits = request.limits;
    fresh.command = command->toPlainText().trimmed().toStdString();
    fresh.workingFolder = folder->text().toStdString();
    return fresh;
}

} // namespace passlens::ui
