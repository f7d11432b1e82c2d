// DXC, for SPIR-V and for DXIL.
#include "core/formats/spirv/tools.h"
#include "core/frontends/compile_log.h"
#include "core/frontends/compilers/dxil_replay.h"
#include "core/frontends/source_mirror.h"
#include "core/frontends/target_environment.h"
#include "core/frontends/toolchain.h"
#include "core/support/files.h"
#include "core/worker/context/stage_reader.h"

#include <QRegularExpression>

#include <algorithm>

namespace passlens {
namespace {

std::optional<Tool> find(const Request& request, const EntryPoint& entry, const std::string& producer) {
    static const QRegularExpression kFullVersion(R"(\d+\.\d+\.\d+(?:\.\d+)?)");
    static const QRegularExpression kShortVersion(R"(\d+\.\d+\S*)");
    const bool isNamed = !request.dxc.empty() && request.dxc != kNoDxc;
    if (entry.isGlsl && isNamed)
        throw UserError(request.input, "this is GLSL, which DXC does not compile; leave out --dxc");
    if (entry.isGlsl || request.dxc == kNoDxc ||
        (!isNamed && (!request.glslang.empty() || (!producer.empty() && producer != "DXC"))))
        return std::nullopt;
    const std::string program = findDxc(request.dxc);
    if (program.empty() && !producer.empty())
        throw UserError(request.input, concat("this was compiled by DXC, so recompiling it needs DXC; ", kWhereDxcIs));
    if (program.empty())
        return std::nullopt;
    const QString output = QString::fromStdString(runProgram(program, {"--version"}, request.limits).output);
    const QString version =
        (kFullVersion.match(output).hasMatch() ? kFullVersion : kShortVersion).match(output).captured();
    return Tool{"DXC", version.isEmpty() ? "(unknown version)" : version.toStdString(), program};
}

/// A name that PassLens does not know is left for DXC to judge.
std::string environmentForDxc(const std::string& name) {
    const std::optional<TargetEnvironment> known = TargetEnvironment::parse(name);
    if (known && known->forDxc().empty())
        throw UserError("--target-env", concat("DXC cannot compile for '", name, "'; give one such as vulkan1.2"));
    return known ? known->forDxc() : name;
}

std::vector<std::string> commandOf(const Compilation& compilation) {
    const auto& [arguments, entry] = std::tie(compilation.arguments, compilation.entry);
    const bool forSpirv = compilation.target == "spirv";
    std::vector<std::string> words{"-Vd", "-T", entry.profile, forSpirv ? "-spirv" : "-Qembed_debug"};
    if (!entry.profile.starts_with("lib"))
        words.insert(words.end(), {"-E", entry.name});
    if (forSpirv && !arguments.targetEnvironment.empty())
        words.push_back("-fspv-target-env=" + environmentForDxc(arguments.targetEnvironment));
    for (const std::string& folder : arguments.includeFolders)
        words.insert(words.end(), {"-I", folder});
    for (const std::string& define : arguments.defines)
        words.insert(words.end(), {"-D", define});
    words.insert(words.end(), arguments.other.begin(), arguments.other.end());
    words.push_back(arguments.sourceAsWord());
    return words;
}

void completeArguments(Compilation& compilation, const Request& request, const WorkerContext& context) {
    CompilerArguments& arguments = compilation.arguments;
    if (!arguments.has("-fspv-debug=") && !arguments.has("-Zi")) {
        arguments.other.emplace_back(compilation.target == "dxil" ? "-Zi" : "-fspv-debug=vulkan-with-source");
        if (!request.command.empty())
            context.remark(concat("The command asks for no debug info, so ", arguments.other.back(), " was added."));
    }
    // Naming any extension switches off all the others, the one for debug info included.
    if (arguments.has("-fspv-extension=") && arguments.has("-fspv-debug=vulkan") &&
        !arguments.has("-fspv-extension=KHR") && !arguments.has("-fspv-extension=SPV_KHR_non_semantic_info"))
        arguments.other.emplace_back("-fspv-extension=SPV_KHR_non_semantic_info");
    if (!request.command.empty() || request.recompile)
        return;
    if (arguments.targetEnvironment.empty())
        arguments.targetEnvironment = "vulkan1.2"; // DXC's own default has no wave operations or ray tracing.
    const bool needs16Bits = std::ranges::any_of(compilation.files, [](const SourceText& file) {
        return contains(file.text, "float16_t") || contains(file.text, "int16_t");
    });
    if (needs16Bits && request.profile.empty() && !arguments.has("-enable-16bit-types")) {
        arguments.other.emplace_back("-enable-16bit-types");
        context.remark(concat("The source names 16-bit types, so ", compilation.entry.profile,
                              " was compiled with -enable-16bit-types."));
    }
}

void prepare(Compilation& compilation, const Request& request, const WorkerContext& context) {
    CompilerArguments& arguments = compilation.arguments;
    // As for DXC itself, a command without -spirv means DXIL.
    if (compilation.target.empty())
        compilation.target = !request.command.empty() && !arguments.asksForSpirv ? "dxil" : "spirv";
    const bool isDxil = compilation.target == "dxil";
    const bool isOwnPipeline = request.passes == "optimize" || request.passes == "legalize";
    if (isDxil && !isOwnPipeline && request.passes != "none")
        throw UserError(request.input,
                        concat("unknown pass '", request.passes,
                               "' for DXIL, which takes none, legalize or optimize; choose DXC's level with -X -O1"));
    compilation.runsItsOwnPasses = isOwnPipeline && (isDxil || (request.spirvOpt.empty() && request.without.empty()));
    if (isOwnPipeline && !compilation.runsItsOwnPasses && request.spirvOpt.empty())
        context.remark("DXC has no switch to leave out a SPIR-V pass, so the built-in SPIRV-Tools optimises its front "
                       "end's output.");
    for (const std::string& pass : isDxil ? request.without : std::vector<std::string>{}) {
        if (pass == "gvn") // The only one that DXC has a switch for.
            arguments.other.insert(arguments.other.end(), {"-opt-disable", pass});
        else
            compilation.without.push_back(pass);
    }
    mirrorIfUnreadable(compilation, context.scratchPath("sources"));
    completeArguments(compilation, request, context);
    if (request.passes == "legalize") {
        std::erase_if(arguments.other, [](const std::string& word) { return word.starts_with("-O"); });
        arguments.other.emplace_back(isDxil ? "-Od" : "-O0");
    }
}

/// The last of `more` is the file that it is to write.
Outcome runDxc(const Compilation& compilation, const std::vector<std::string>& more, const WorkerContext& context) {
    std::vector<std::string> command = commandOf(compilation);
    command.insert(command.end(), more.begin(), more.end());
    Outcome outcome = runProgram(compilation.compiler.path, command, context.options.limits);
    if (outcome.succeeded() && !isFile(more.back()))
        outcome = {Outcome::Kind::Crashed, "wrote no module", outcome.output};
    return outcome;
}

void requireCompiled(const Compilation& compilation, const Outcome& outcome) {
    if (contains(outcome.output, "missing entry point definition") && errorsInLog(outcome.output).size() == 1)
        throw UserError(compilation.input, missingEntryMessage(compilation.entry));
    requireSuccess(compilation, outcome);
}

/// The profile, the target and -enable-16bit-types each define macros, so this is the compile's own command.
std::string preprocess(const Compilation& compilation, const WorkerContext& context) {
    const std::string output = context.scratchPath("preprocessed.hlsl");
    requireCompiled(compilation, runDxc(compilation, {"-P", "-Fi", output}, context));
    return readSource(output);
}

Snapshot compile(const Compile& operation, const WorkerContext& context) {
    const Compilation& compilation = operation.compilation;
    const bool isDxil = compilation.target == "dxil";
    const std::string output = context.scratchPath("compiled");
    context.send(LogText{concat("dxc ", joinCommandLine(commandOf(compilation)), '\n')});
    using Words = std::vector<std::string>;
    const Outcome outcome =
        runDxc(compilation,
               operation.runsPasses ? Words{"-Fo", output} : Words{"-fcgl", isDxil ? "-Fc" : "-Fo", output}, context);
    requireCompiled(compilation, outcome);
    if (!compilation.runsItsOwnPasses)
        context.send(LogText{outcome.output});
    context.startReading("DXC's output");
    if (isDxil)
        return operation.runsPasses ? context.readContainer(readBytes(output), compilation.input)
                                    : readDxcIr(readBytes(output), compilation.compiler.path, context);
    ValidationOptions validation = validationFor(compilation.arguments, true);
    validation.beforeLegalisation = !operation.runsPasses;
    return context.readInput(spirv::Module(spirv::wordsFromBytes(readBytes(output))), validation);
}

PassesEnded runSpirvPasses(const RunCompilersPasses& operation, const WorkerContext& context) {
    const Compilation& compilation = operation.compilation;
    const std::string output = context.scratchPath("output.spv");
    std::vector<std::string> command = commandOf(compilation);
    command.insert(command.end(), {"-Fo", output, "-fspv-print-all"});
    context.send(PassesStarted{});
    StageReader stages(context, operation.frontEndOutput);
    // The front end's output has been through this pass already.
    PassesEnded ended = stages.follow(compilation.compiler.path, command, "upgrade-memory-model");
    // Once DXC has printed a stage it loses its own messages, and older versions cannot print stages at all.
    if (ended.outcome.kind == Outcome::Kind::Failed && (ended.outcome.output.empty() || !ended.printedStages)) {
        const Outcome quiet = runDxc(compilation, {"-Fo", output}, context);
        context.send(LogText{quiet.output});
        ended.outcome = ended.printedStages ? ended.outcome : quiet;
        ended.outcome.output = trimmed(quiet.output);
    }
    if (ended.printedStages)
        return ended;
    if (!ended.outcome.succeeded())
        return {ended.outcome, true, std::string(kAllDxcPasses)};
    context.remark("DXC did not print its stages, so all of its passes are shown as one.");
    stages.addPrinted(std::string(kAllDxcPasses), spirv::disassemble(spirv::wordsFromBytes(readBytes(output))));
    return {};
}

PassesEnded runDxilPasses(const RunCompilersPasses& operation, const WorkerContext& context) {
    const Compilation& compilation = operation.compilation;
    // Some errors in the source show only in a pass, and they must be refused before any stage is shown.
    const std::string result = context.scratchPath("result.dxil");
    Outcome real = runDxc(compilation, {"-Fo", result}, context);
    if (real.kind == Outcome::Kind::Failed && contains(real.output, "error: ") &&
        !contains(real.output, "Internal compiler error"))
        requireCompiled(compilation, real);
    context.send(LogText{real.output});
    context.send(PassesStarted{});
    const PassesEnded replay = replayDxilPasses(operation, commandOf(compilation), context);
    if (!compilation.without.empty()) {
        context.remark(concat("DXC has no switch to leave out ", join(compilation.without, " or "),
                              ", so the last stage is that of a replay with dxopt, and no compile gives it."));
        return replay.outcome.succeeded() ? PassesEnded{}
                                          : PassesEnded{replay.outcome, true, std::string(kAllDxcPasses)};
    }
    real.output = trimmed(real.output);
    if (!real.succeeded())
        return {real, true, std::string(kAllDxcPasses)};
    context.send(NewStage{{.pass = replay.printedStages ? "the real compile" : std::string(kAllDxcPasses),
                           .isRealResult = replay.printedStages},
                          context.readContainer(readBytes(result), compilation.input)});
    return replay.outcome.kind == Outcome::Kind::Killed ? PassesEnded{replay.outcome} : PassesEnded{};
}

PassesEnded runPasses(const RunCompilersPasses& operation, const WorkerContext& context) {
    return operation.compilation.target == "dxil" ? runDxilPasses(operation, context)
                                                  : runSpirvPasses(operation, context);
}

} // namespace

FrontEnd dxcFrontEnd() {
    return {"DXC", find, prepare, preprocess, compile, runPasses};
}

} // namespace passlens
