#include "core/frontends/compile_log.h"

#include "core/source/lines.h"

#include <QRegularExpression>

namespace passlens {

std::vector<Diagnostic> errorsInLog(std::string_view log) {
    static const QRegularExpression kError(
        R"(^(?|ERROR: (.+?):(\d+):(?:(\d+):)? (.*)|(.+?):(\d+):(\d+): (?:fatal )?error: (.*)|()()()(?:ERROR|(?:fatal )?error|dxc failed ): (.*))$)");
    // Slang has "FILE(LINE): error 30015: ...", and since 2026 "error[E30015]: ..." with the place on the next line.
    static const QRegularExpression kOfSlang(
        R"(^(?:(.+)\((\d+)\): (?:fatal )?error \d+: (.*)|(?:fatal )?error\[E\d+\]: (.*)(?:\n *--> (.+):(\d+):(\d+))?)$)",
        QRegularExpression::MultilineOption);
    std::vector<Diagnostic> errors;
    for (const QRegularExpressionMatch& match : kOfSlang.globalMatch(QString::fromStdString(std::string(log))))
        errors.push_back({(match.captured(1) + match.captured(5)).toStdString(),
                          (match.captured(2) + match.captured(6)).toUInt(), match.captured(7).toUInt(),
                          (match.captured(3) + match.captured(4)).trimmed().toStdString()});
    for (const std::string_view line : splitLines(log)) {
        const QRegularExpressionMatch match = kError.match(QString::fromStdString(std::string(trimmed(line))));
        const QString message = match.captured(4).remove(QLatin1String("'' : ")).simplified();
        if (match.hasMatch() && !message.contains("compilation terminated") && !message.contains("No code generated"))
            errors.push_back({match.captured(1).toStdString(), match.captured(2).toUInt(), match.captured(3).toUInt(),
                              message.toStdString()});
    }
    return errors;
}

InputError compileError(const std::string& source, const Tool& compiler, const std::string& log,
                        std::string_view advice) {
    InputError error{{}, errorsInLog(log), log};
    Diagnostic first{source, 0, 0, std::string(trimmed(log.substr(0, log.find('\n'))))};
    if (!error.diagnostics.empty())
        first = error.diagnostics.front();
    error.message = concat(first.file.empty() ? source : first.file, first.line == 0 ? "" : concat(':', first.line),
                           ": ", first.message, " (reported by ", compiler.name, ' ', compiler.version, ')',
                           advice.empty() ? "" : ". ", advice);
    return error;
}

} // namespace passlens
