// RenderDoc's Python interface, in a process of its own: a replay may crash or hang, and only its own version reads it.
#include "core/frontends/toolchain.h"
#include "core/support/child_process.h"
#include "core/support/files.h"
#include "core/support/scratch_folder.h"
#include "core/worker/operations/perform.h"
#include "core/worker/worker.h"

#include <QDir>
#include <QFile>
#include <QStandardPaths>

namespace passlens {
namespace {

const std::vector<std::pair<std::string_view, std::string_view>> kScripts{
#include "renderdoc_scripts.inc"
};

/// A distribution's module is for its own Python, which need not be the first on the path.
std::vector<std::string> programsToTry(const std::string& choice) {
    if (!choice.empty())
        return {namedProgram(choice)};
    std::vector<std::string> programs;
    for (const char* name : {"/usr/bin/python3", "python3", "qrenderdoc"})
        if (const QString path = QStandardPaths::findExecutable(name); !path.isEmpty())
            programs.push_back(path.toStdString());
    return programs;
}

AskRenderDoc::Result runScript(const std::string& program, const std::string& folder, const WorkerContext& context) {
    const std::string script = folder + "/ask_renderdoc.py";
    const std::string answerPath = folder + "/answer.json";
    context.send(Activity{"waiting for RenderDoc"});
    QFile::remove(QString::fromStdString(answerPath));
    const bool isWindow = fileName(program).starts_with("qrenderdoc");
    if (isWindow) {
        // With the user's settings it might wait on a dialog, or go to the network, before it runs the script.
        writeScratchFile(folder + "/qrenderdoc/UI.config",
                         R"({"rdocConfigData": 1, "Analytics_TotalOptOut": true, "CheckUpdate_AllowChecks": false})");
        qputenv("XDG_DATA_HOME", QByteArray::fromStdString(folder));
    }
    const Outcome outcome = runProgram(program,
                                       isWindow ? std::vector<std::string>{"-platform", "offscreen", "--python", script}
                                                : std::vector{script},
                                       context.options.limits);
    if (!isFile(answerPath))
        return {{}, outcome.succeeded() ? Outcome{Outcome::Kind::Failed, "gave no answer"} : outcome};
    return {peekBytes(answerPath), outcome};
}

} // namespace

AskRenderDoc::Result perform(const AskRenderDoc& operation, const WorkerContext& context) {
    const std::string folder = context.scratchPath("renderdoc");
    QDir().mkpath(QString::fromStdString(folder));
    for (const auto& [name, text] : kScripts)
        writeScratchFile(concat(folder, '/', name, ".py"), text);
    writeScratchFile(folder + "/job.json", operation.job);
    for (const std::string& program : programsToTry(operation.program)) {
        AskRenderDoc::Result result = runScript(program, folder, context);
        // RenderDoc 1.24 crashes in about one replay in twenty, and a crash of its debugger counts only if it recurs.
        for (int attempts = 1;
             result.outcome.kind == Outcome::Kind::Crashed && attempts < (result.answer.empty() ? 5 : 2); ++attempts)
            result = runScript(program, folder, context);
        if (!contains(result.answer, "\"lacks_module\""))
            return result;
    }
    return {};
}

Outcome perform(const MakeCapture& operation, const WorkerContext& context) {
    context.send(Activity{"making a capture"});
    return runProgram(folderOf(workerPath()) + "/passlens-capture", {operation.folder}, context.options.limits);
}

} // namespace passlens
