#include "core/repro/bundle.h"

#include "core/analysis/instruction_text.h"
#include "core/pipeline/files.h"
#include "core/pipeline/saved_trace.h"
#include "core/report/html_report.h"
#include "core/report/markup.h"
#include "core/repro/stock_commands.h"

#include <QDir>
#include <QTemporaryDir>

namespace passlens::repro {
namespace {

std::string versionsOf(const RunInfo& info) {
    std::string text;
    for (const auto& [role, tool] :
         {std::pair("Compiler", &info.compiler), {"Optimiser", &info.optimiser}, {"Validator", &info.validator}})
        text += tool->ran() ? concat(role, ": ", tool->name, ' ', tool->version, '\n') : "";
    return text + "Found by: PassLens " PASSLENS_VERSION "\n";
}

std::string instructionText(const Snapshot& snapshot, Index instruction) {
    return instruction == kNone
               ? ""
               : '\n' + markdownBlock(concat(snapshot.text(snapshot.instructions[instruction].text), "\n; at ",
                                             describeStack(snapshot, snapshot.instructions[instruction].location)));
}

std::string issueText(const Case& smallest, const Trace& trace, const std::string& commands) {
    constexpr std::size_t kLongestQuoted = 20'000;
    const Finding& finding = trace.findings[trace.openingFinding];
    const Snapshot& before = *trace.stages[std::max(finding.step - 1, 0)].snapshot;
    const std::string& name = smallest.request.input;
    std::string text = concat(
        "# ", markdown(concat(finding.step == 0 || finding.isMisreading() ? "" : finding.pass + ": ", finding.message)),
        "\n\n", markdownBlock(versionsOf(trace.info)), "\n## Input: ", name, "\n\n",
        smallest.text.size() > kLongestQuoted ? "It is attached.\n"
                                              : markdownBlock(smallest.text, name.substr(name.rfind('.') + 1)),
        "\n## Commands\n\n", markdownBlock(commands, "sh"));
    text += concat(
        "\n## Expected\n\n", markdown(expectationOf(finding.check)),
        finding.before ? markdown(concat(" Before ", finding.pass, ", it has ", describe(*finding.before), '.')) : "",
        '\n', instructionText(before, finding.instructionBefore));
    text += concat("\n## Actual\n\n",
                   markdown(concat(finding.line == 0 ? "" : concat("Line ", finding.line, ": "), finding.message,
                                   ". This is ", blameFor(finding, trace), '.')),
                   '\n', instructionText(*trace.stages[finding.step].snapshot, finding.instruction),
                   finding.detail.empty() ? "" : '\n' + markdownBlock(finding.detail), '\n',
                   markdown(finding.consequence), '\n');
    if (!finding.reproduction || finding.reproduction->inputs.empty())
        return text;
    std::string inputs;
    for (const auto& [input, value] : finding.reproduction->inputs)
        inputs += concat(input, " = ", value, '\n');
    return concat(text, "\nIt shows with these inputs:\n\n", markdownBlock(inputs));
}

} // namespace

void requireRoomForBundle(const std::string& folder) {
    const QDir target(QString::fromStdString(folder));
    if (QFileInfo::exists(target.path()) &&
        (!target.exists() || !target.isEmpty(QDir::AllEntries | QDir::Hidden | QDir::NoDotAndDotDot)))
        throw Refusal(folder, "this exists already, and a bundle needs a new or an empty folder");
    makeFolder(folderOf(QDir::cleanPath(target.absolutePath()).toStdString()));
}

void writeBundle(Reduction reduction, const std::string& folder) {
    requireRoomForBundle(folder);
    Trace& trace = reduction.inspection.trace;
    if (reduction.isAnonymous) {
        trace.log.clear();
        for (Tool* tool : {&trace.info.compiler, &trace.info.optimiser})
            tool->path = tool->path.empty() ? "" : QString::fromStdString(tool->name).toLower().toStdString();
    }
    const QString target = QDir::cleanPath(QDir(QString::fromStdString(folder)).absolutePath());
    QTemporaryDir draft(target + ".XXXXXX");
    if (!draft.isValid())
        throw Refusal(folder, "cannot be written: " + draft.errorString().toStdString());
    const auto put = [&](std::string_view name, std::string_view content) {
        writeFile(concat(draft.path().toStdString(), '/', name), content);
    };
    const std::string commands = stockCommands(reduction.smallest, trace);
    put(reduction.smallest.request.input, reduction.smallest.text);
    put("reproduce.sh", commands);
    put("versions.txt", versionsOf(trace.info));
    put("issue.md", issueText(reduction.smallest, trace, commands));
    put("report.html", htmlReport(reduction.inspection));
    put(kBundleTrace, encodeTrace(trace));
    const Index step = trace.findings[trace.openingFinding].step;
    for (const auto& [name, side] : {std::pair("before", step - 1), {"after", step}}) {
        if (side < 0 || trace.stages[side].kind == Stage::Kind::Failed)
            continue;
        const Snapshot& snapshot = *trace.stages[side].snapshot;
        put(concat(name, snapshot.binaryExtension == "spv" ? ".spvasm" : ".ll"), snapshot.listing);
        if (!snapshot.binary.empty())
            put(concat(name, '.', snapshot.binaryExtension), snapshot.binary);
    }
    QFile::setPermissions(draft.path(), QFile::permissions(folderOf(target.toStdString()).c_str()) &
                                            ~(QFile::WriteGroup | QFile::WriteOther));
    QDir().rmdir(target);
    if (!QDir().rename(draft.path(), target))
        throw Refusal(folder, "cannot be written");
    draft.setAutoRemove(false);
}

} // namespace passlens::repro
