// DXC's DXIL passes. DXC cannot print whole modules between them, so they are replayed with dxopt.
#include "core/formats/dxil/reader.h"
#include "core/source/lines.h"
#include "core/support/files.h"
#include "core/support/scratch_folder.h"
#include "core/worker/operations/run.h"

#include <QStandardPaths>

namespace passlens {
namespace {

constexpr std::string_view kHeading = "MODULE-PRINT ";

std::string findDxopt(const std::string& dxc) {
    // One from elsewhere would be another version, with other passes.
    return QStandardPaths::findExecutable("dxopt", {QString::fromStdString(folderOf(dxc))}).toStdString();
}

/// Old text that cannot be brought up to date is assembled by dxopt, which is slower.
StageReader::Parser parserFor(const Run& run) {
    const auto read = [dxopt = findDxopt(run.info.compiler.path), path = run.scratchPath("stage"),
                       limits = run.request.limits](const std::string& text) {
        try {
            return dxil::read(ir::Module(text), false);
        } catch (const FormatError&) {
            writeScratchFile(path + ".ll", text);
            if (dxopt.empty() || !runProgram(dxopt, {concat("-o=", path, ".bc"), path + ".ll"}, limits).succeeded())
                throw;
            return dxil::read(ir::Module(readBytes(path + ".bc")), false);
        }
    };
    return [read](const std::string& text) {
        try {
            return read(text);
        } catch (const FormatError& error) {
            throw StageReader::Unsupported(error.what());
        }
    };
}

/// DXC's list of passes with a print after each. The function passes run as one, since prints come only between
/// modules.
std::vector<std::string> withPrints(std::string_view list) {
    std::vector<std::string> arguments;
    bool inModulePasses = false;
    for (const std::string_view line : splitLines(list)) {
        const std::string_view pass = trimmed(line);
        if (!pass.starts_with('-'))
            continue;
        arguments.emplace_back(pass);
        if (pass == "-opt-mod-passes")
            arguments.emplace_back("-print-module:function-passes");
        else if (inModulePasses && pass != "-tti")
            arguments.push_back(concat("-print-module:", pass.substr(1, pass.find(',') - 1)));
        inModulePasses = inModulePasses || pass == "-opt-mod-passes";
    }
    return arguments;
}

/// Returns how many stages it added, and dxopt's fate.
std::pair<int, Outcome> replay(Run& run, const std::string& dxopt, const std::vector<std::string>& arguments) {
    std::string buffer;
    int stages = 0;
    const auto deliver = [&](std::string_view printed) {
        const std::size_t name = printed.find(kHeading);
        const std::size_t body = printed.find('\n', name);
        if (body == std::string_view::npos)
            return;
        run.stages().addPrinted(
            std::string(trimmed(printed.substr(name + kHeading.size(), body - name - kHeading.size()))),
            std::string(trimmed(printed.substr(body))));
        ++stages;
    };
    const Outcome outcome = runProgram(dxopt, arguments, run.request.limits, [&](std::string_view chunk) {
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
        run.send(LogText{buffer.substr(buffer.size() - std::min<std::size_t>(buffer.size(), 1000))});
    return {stages, outcome};
}

/// Returns whether the passes were shown one by one.
bool showPasses(Run& run, std::vector<std::string> command, const std::string& frontEnd) {
    const std::string dxopt = findDxopt(run.info.compiler.path);
    if (dxopt.empty()) {
        run.remark("Only the front end's output and the final result are shown. With dxopt beside dxc, as in the "
                   "Vulkan SDK, each pass would be.");
        return false;
    }
    command.emplace_back("-Odump");
    std::vector<std::string> arguments =
        withPrints(runProgram(run.info.compiler.path, command, run.request.limits).output);
    arguments.insert(arguments.begin(), {"-o=" + run.scratchPath("replay.bc"), frontEnd});
    const auto [stages, outcome] = replay(run, dxopt, arguments);
    run.stages().finish();
    if (outcome.kind == Outcome::Kind::Killed)
        run.info.shortfall = {Shortfall::Kind::RunEndedEarly, "dxopt " + outcome.description};
    std::string whyNot;
    if (const std::string& skipped = run.stages().firstSkipped(); !skipped.empty())
        whyNot = "PassLens cannot read the output of " + skipped;
    else if (!outcome.succeeded())
        whyNot = "dxopt " + outcome.description;
    else if (stages == 0)
        whyNot = "dxopt printed no stage";
    if (!whyNot.empty())
        run.remark(whyNot + ", so the rest of DXC's passes are shown as one.");
    return whyNot.empty();
}

} // namespace

void replayDxilPasses(Run& run, std::vector<std::string> command, const EntryPoint& entry) {
    const std::string& passes = run.info.passes;
    if (passes != "none" && passes != "optimize" && passes != "legalize")
        throw UserError(run.info.input,
                        concat("unknown pass '", passes,
                               "' for DXIL, which takes none, legalize or optimize; choose DXC's level with -X -O1"));
    const auto compile = [&](std::initializer_list<std::string> more) {
        std::vector<std::string> words = command;
        words.insert(words.end(), more);
        return runProgram(run.info.compiler.path, words, run.request.limits);
    };
    const std::string frontEnd = run.scratchPath("front-end.ll");
    const Outcome parsed = compile({"-fcgl", "-Fc", frontEnd});
    requireCompiled(run, parsed, entry, frontEnd);
    const StageReader::Parser parse = parserFor(run);
    run.send(reading("DXC's output"));
    run.begin(parse(readBytes(frontEnd)), parse);
    if (passes == "none") {
        run.send(LogText{parsed.output});
        return;
    }
    run.info.optimiser = run.info.compiler;
    // Some errors in the source show only in a pass, and they must be refused before any stage is sent.
    const std::string result = run.scratchPath("result.dxil");
    const Outcome real = compile({"-Fo", result});
    if (real.kind == Outcome::Kind::Failed && contains(real.output, "error: ") &&
        !contains(real.output, "Internal compiler error"))
        requireCompiled(run, real, entry, result);
    run.send(LogText{real.output});
    run.send(run.info);
    run.stages().release();

    const bool replayed = showPasses(run, std::move(command), frontEnd);
    if (!real.succeeded()) {
        run.addFailure(std::string(kAllDxcPasses), real, std::string(trimmed(real.output)));
        return;
    }
    StageMessage last{Stage::Kind::Pass, replayed ? "the real compile" : std::string(kAllDxcPasses), true,
                      readIr(run, {Input::Kind::Container, readBytes(result)})};
    last.isRealResult = replayed;
    run.stages().addRead(std::move(last));
}

} // namespace passlens
