#include "core/frontends/compilers/dxil_replay.h"

#include "core/frontends/pass_list.h"
#include "core/source/lines.h"
#include "core/support/files.h"
#include "core/support/scratch_folder.h"
#include "core/worker/context/stage_reader.h"

#include <QStandardPaths>

namespace passlens {
namespace {

constexpr std::string_view kHeading = "MODULE-PRINT ";

std::string findDxopt(const std::string& dxc) {
    // One from elsewhere would be another version, with other passes.
    return QStandardPaths::findExecutable("dxopt", {QString::fromStdString(folderOf(dxc))}).toStdString();
}

/// DXC's list of passes with a print after each. The function passes run as one, since prints come only between
/// modules.
std::vector<std::string> withPrints(std::string_view list, const std::vector<std::string>& without) {
    std::vector<std::string> arguments;
    std::vector<std::string> names;
    bool inModulePasses = false;
    for (const std::string_view line : splitLines(list)) {
        const std::string_view pass = trimmed(line);
        if (!pass.starts_with('-'))
            continue;
        const std::string& name = names.emplace_back(pass.substr(1, pass.find(',') - 1));
        if (std::ranges::count(without, name) > 0)
            continue;
        arguments.emplace_back(pass);
        if (pass == "-opt-mod-passes")
            arguments.emplace_back("-print-module:function-passes");
        else if (inModulePasses && pass != "-tti")
            arguments.push_back("-print-module:" + name);
        inModulePasses = inModulePasses || pass == "-opt-mod-passes";
    }
    requireAmongPasses(without, names);
    return arguments;
}

/// Returns how many stages it added, and dxopt's fate.
std::pair<int, Outcome> replay(StageReader& reader, const std::string& dxopt, const std::vector<std::string>& arguments,
                               const WorkerContext& context) {
    std::string buffer;
    int stages = 0;
    const auto deliver = [&](std::string_view printed) {
        const std::size_t name = printed.find(kHeading);
        const std::size_t body = printed.find('\n', name);
        if (body == std::string_view::npos)
            return;
        reader.addPrinted(std::string(trimmed(printed.substr(name + kHeading.size(), body - name - kHeading.size()))),
                          std::string(trimmed(printed.substr(body))));
        ++stages;
    };
    const Outcome outcome = runProgram(dxopt, arguments, context.options.limits, [&](std::string_view chunk) {
        const int earlier = stages;
        std::size_t from = buffer.size() - std::min(buffer.size(), kHeading.size() + 1);
        buffer += chunk;
        for (std::size_t next = 0; (next = buffer.find(concat('\n', kHeading), from)) != std::string::npos; from = 0) {
            deliver(std::string_view(buffer).substr(0, next));
            buffer.erase(0, next + 1);
        }
        return stages > earlier;
    });
    if (outcome.succeeded())
        deliver(std::string_view(buffer).substr(0, buffer.find('\0')));
    else
        context.send(LogText{buffer.substr(buffer.size() - std::min<std::size_t>(buffer.size(), 1000))});
    return {stages, outcome};
}

} // namespace

Snapshot readDxcIr(const std::string& text, const std::string& dxc, const WorkerContext& context) try {
    return context.readIr(text);
} catch (const FormatError&) {
    // Old text that cannot be brought up to date is assembled by dxopt, which is slower.
    const std::string dxopt = findDxopt(dxc);
    const std::string path = context.scratchPath("stage");
    writeScratchFile(path + ".ll", text);
    if (dxopt.empty() ||
        !runProgram(dxopt, {concat("-o=", path, ".bc"), path + ".ll"}, context.options.limits).succeeded())
        throw;
    return context.readIr(readBytes(path + ".bc"));
}

PassesEnded replayDxilPasses(const RunCompilersPasses& operation, std::vector<std::string> command,
                             const WorkerContext& context) {
    const std::string& dxc = operation.compilation.compiler.path;
    const std::string dxopt = findDxopt(dxc);
    if (dxopt.empty() && !operation.compilation.without.empty())
        throw UserError("--without",
                        "leaving out one of DXC's passes needs dxopt in the same folder as dxc, as in the Vulkan SDK");
    if (dxopt.empty()) {
        context.remark("Only the front end's output and the final result are shown. With dxopt beside dxc, as in the "
                       "Vulkan SDK, each pass would be.");
        return {.printedStages = false};
    }
    command.emplace_back("-Odump");
    std::vector<std::string> arguments =
        withPrints(runProgram(dxc, command, context.options.limits).output, operation.compilation.without);
    const std::string frontEnd = context.scratchPath("front-end");
    writeScratchFile(frontEnd, operation.frontEndOutput.ir.original);
    arguments.insert(arguments.begin(), {"-o=" + context.scratchPath("replay.bc"), frontEnd});
    StageReader reader(context, [&](const std::string& text) {
        try {
            Snapshot snapshot = readDxcIr(text, dxc, context);
            snapshot.module.ir.original = {}; // A copy for each stage would double the trace.
            return snapshot;
        } catch (const FormatError& error) {
            throw StageReader::Unsupported(error.what());
        }
    });
    const auto [stages, outcome] = replay(reader, dxopt, arguments, context);
    reader.finish();
    std::string whyNot;
    if (!reader.firstSkipped().empty())
        whyNot = "PassLens cannot read the output of " + reader.firstSkipped();
    else if (!outcome.succeeded())
        whyNot = "dxopt " + outcome.description;
    else if (stages == 0)
        whyNot = "dxopt printed no stage";
    if (!whyNot.empty())
        context.remark(whyNot + ", so the rest of DXC's passes are shown as one.");
    return {outcome, whyNot.empty()};
}

} // namespace passlens
