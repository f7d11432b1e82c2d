// Opens the user's files, and reads those that are modules or logs.
#include "core/formats/llvm/module.h"
#include "core/formats/spirv/assembly_text.h"
#include "core/formats/spirv/print_all_stream.h"
#include "core/formats/spirv/reader.h"
#include "core/formats/spirv/tools.h"
#include "core/frontends/build_command.h"
#include "core/frontends/compilers/front_end.h"
#include "core/frontends/target_environment.h"
#include "core/frontends/toolchain.h"
#include "core/inputs/modules/debug_file_search.h"
#include "core/inputs/modules/input_kind.h"
#include "core/inputs/modules/pdb_search.h"
#include "core/support/files.h"
#include "core/worker/context/stage_reader.h"
#include "core/worker/operations/perform.h"

#include <algorithm>

namespace passlens {
namespace {

Snapshot loadSpirv(const Input& input, const std::string& environment, const WorkerContext& context) {
    const bool isBinary = input.kind == Input::Kind::SpirvBinary;
    const std::optional<std::uint32_t> stated = isBinary ? std::nullopt : spirv::statedVersion(input.content);
    const bool guessed = !isBinary && !stated;
    spirv::Words words =
        isBinary ? spirv::wordsFromBytes(input.content)
                 : spirv::assemble(input.content, stated.value_or(spirv::versionWord(spirv::kNewestMinorVersion)));
    if (guessed && context.options.validates)
        words[1] = spirv::guessVersion(spirv::Module(words, input.content));
    const spirv::Module module(std::move(words), isBinary ? "" : input.content);
    if (const std::string missing = module.incompleteness(); !missing.empty())
        throw FormatError("it is cut short: " + missing);

    const Provenance origin = spirv::provenanceOf(module);
    CompilerArguments arguments{.compiler = origin.producer};
    try {
        arguments.parse(splitCommandLine(origin.arguments), CompilerArguments::Origin::Module);
    } catch (const UserError&) {
        arguments = {}; // Damaged arguments only mean that the validator's options are unknown.
    }
    // The rules of an environment may not be those of a guessed version, and glslang's record of it is approximate.
    if (guessed || origin.producer != "DXC")
        arguments.targetEnvironment.clear();
    if (!environment.empty())
        arguments.targetEnvironment = environment;
    ValidationOptions validation = validationFor(arguments, origin.producer == "DXC" && !origin.arguments.empty());
    if (const std::uint32_t minor = spirv::minorVersion(module.words()[1]);
        !guessed && !environment.empty() && minor > spirv::newestMinorVersionOf(validation.environment))
        throw UserError(input.path,
                        concat("this is SPIR-V 1.", minor, ", which is too new for --target-env ", environment));
    validation.versionGuessed = guessed;
    validation.beforeLegalisation = contains(origin.arguments, "-fcgl") || input.kind == Input::Kind::PrintAllLog;
    return context.readInput(module, validation);
}

void noteSlimPdb(LoadModule::Result& loaded, const std::string& path) {
    loaded.locals = Locals::SlimPdb;
    loaded.whyNoLocals =
        concat(fileName(path), " is a slim PDB (-Zs): it has source and arguments, and no lines or variables. "
                               "Recompile from it with --recompile, or build with -Zi.");
}

std::string describeMatch(const dxil::Container& shader, const std::string& pdbPath, const EmbeddedSources& sources) {
    if (shader.hashCoversSource())
        return concat("PDB ", pdbPath, ": code and source match.");
    CompilerArguments arguments;
    arguments.parse(sources.arguments, CompilerArguments::Origin::Module);
    return concat("PDB ", pdbPath,
                  ": code matches, source unproven, because without -Zss every edit or permutation with this "
                  "code shares the hash. Its defines: ",
                  arguments.defines.empty() ? "none" : join(arguments.defines, " "), ".");
}

LoadModule::Result loadWithPdb(const LoadModule& operation, const WorkerContext& context) {
    const Input& input = operation.input;
    const dxil::Container shader(input.content);
    const bool needsNone = shader.has("ILDB") || shader.has("SRCI") || !shader.has("DXIL") ||
                           (!shader.has("ILDN") && !shader.has("PRIV") && operation.pdbs.empty());
    const PdbSearch search = needsNone ? PdbSearch{} : findPdb(shader, input.path, operation.pdbs);
    LoadModule::Result loaded;
    if (search.pdb) {
        noteRead(search.path);
        const bool isSlim = !search.pdb->has("ILDB");
        IrSideData side{std::string(isSlim ? shader.bitcode("DXIL") : search.pdb->bitcode("ILDB")), input.content, true,
                        search.pdb->sources()};
        if (isSlim)
            noteSlimPdb(loaded, search.path);
        loaded.aboutPdb = describeMatch(shader, search.path, side.sources);
        const ir::Module module(side.original);
        loaded.snapshot = context.read(module, std::move(side));
        return loaded;
    }
    if (shader.has("SRCI") && !shader.has("ILDB")) {
        noteSlimPdb(loaded, input.path);
    } else if (!search.path.empty()) {
        loaded.locals = Locals::PdbMismatched;
        loaded.whyNoLocals = concat(search.path, " does not match this shader: ", search.fault,
                                    ". Name the PDB of the same build, or its folder, with --pdb.");
    } else if (!needsNone && shader.has("ILDN")) {
        loaded.locals = Locals::PdbMissing;
        loaded.whyNoLocals = concat("This shader's debug info is in ", shader.pdbName(),
                                    ", which was not found. Name it, or its folder, with --pdb.");
    }
    loaded.snapshot = context.readContainer(input.content, input.path);
    return loaded;
}

LoadModule::Result loadWithDebugFile(const LoadModule& operation, const WorkerContext& context) {
    const Input& input = operation.input;
    const DebugFileSearch search = findDebugFile(input, operation.pdbs);
    LoadModule::Result loaded{loadSpirv(search.content.empty() ? input : Input{input.kind, search.content, search.path},
                                        operation.targetEnvironment, context)};
    if (!search.content.empty()) {
        noteRead(search.path);
        loaded.aboutPdb = concat("Its debug info is from ", search.path, ", which has the same build identifier.");
    } else if (search.isNeeded) {
        loaded.locals = search.path.empty() ? Locals::PdbMissing : Locals::PdbMismatched;
        loaded.whyNoLocals =
            concat(search.path.empty() ? "This module's debug info is in a .dbg.spv file that was not found"
                                       : search.path + " is of another build",
                   ". Name the right one, or its folder, with --pdb.");
    }
    return loaded;
}

LoadModule::Result load(LoadModule& operation, const WorkerContext& context) {
    Input& input = operation.input;
    context.startReading(operation.findsPdb ? "the input" : input.path);
    if (input.kind == Input::Kind::Ir)
        return {context.readIr(std::move(input.content))};
    if (input.kind == Input::Kind::SpirvBinary && operation.findsPdb)
        return loadWithDebugFile(operation, context);
    if (input.kind == Input::Kind::SpirvBinary || input.kind == Input::Kind::SpirvAssembly)
        return {loadSpirv(input, operation.targetEnvironment, context)};
    if (input.kind != Input::Kind::Container)
        throw UserError(input.path, "this is not a module");
    return operation.findsPdb ? loadWithPdb(operation, context)
                              : LoadModule::Result{context.readContainer(input.content, input.path)};
}

std::string whyNotRecompilable(const Snapshot& loaded) {
    const Provenance& origin = loaded.provenance;
    if (origin.mainFile == kNone || !loaded.files[origin.mainFile].comesFromModule())
        return "it does not embed its source";
    if (std::ranges::count(allFrontEnds(), origin.producer, &FrontEnd::name) == 0)
        return "PassLens has no front end for the compiler that made it";
    return origin.arguments.empty() ? "it does not embed its compiler's arguments" : "";
}

/// A response file's paths lead from the working folder, as for DXC, or failing that from its own.
void rebaseOnResponseFile(CompilerArguments& arguments) {
    if (arguments.responseFiles.empty() || isFile(arguments.source) || isAbsolute(arguments.source))
        return;
    const std::string folder = folderOf(arguments.responseFiles.front()) + '/';
    if (!isFile(folder + arguments.source))
        return;
    arguments.source = normalPath(folder + arguments.source);
    for (std::string& include : arguments.includeFolders)
        if (!isAbsolute(include))
            include = normalPath(folder + include);
}

void checkOptions(const Request& request) {
    if (!request.target.empty() && request.target != "spirv" && request.target != "dxil")
        throw UserError("--target", concat("'", request.target, "' is not a target; give spirv or dxil"));
    if (!request.targetEnvironment.empty() && !TargetEnvironment::parse(request.targetEnvironment) &&
        !spirv::isTargetEnvironment(request.targetEnvironment))
        throw UserError("--target-env",
                        concat("'", request.targetEnvironment, "' is not an environment; give one such as vulkan1.2"));
    if (!request.dxc.empty())
        findDxc(request.dxc);
    for (const std::string& program : {request.glslang, request.slangc, request.spirvOpt})
        if (!program.empty())
            namedProgram(program);
}

} // namespace

OpenInput::Result perform(OpenInput operation, const WorkerContext& /*context*/) {
    Request& request = operation.request;
    setStandardInput(std::move(operation.standardInput));
    checkOptions(request);
    OpenInput::Result opened{request.input.empty() ? Input{} : loadInput(request.input), request.command};
    if (opened.input.kind == Input::Kind::CommandLine)
        opened.command = "@" + std::exchange(request.input, {});
    const bool isResponseFile = opened.command.starts_with('@') && isFile(opened.command.substr(1));
    BuildCommand command = parseBuildCommand(opened.command);
    opened.arguments = std::move(command.arguments);
    opened.passes = std::move(command.passes);
    if (request.input.empty()) {
        rebaseOnResponseFile(opened.arguments);
        if (opened.arguments.source.empty())
            throw UserError(isResponseFile ? opened.command.substr(1) : "--command",
                            "the command names no source file");
        request.input = opened.arguments.source;
        opened.input = loadInput(request.input);
    }
    opened.input.path = opened.arguments.source = request.input;
    return opened;
}

LoadModule::Result perform(LoadModule operation, const WorkerContext& context) {
    LoadModule::Result loaded = load(operation, context);
    loaded.whyNotRecompilable = whyNotRecompilable(loaded.snapshot);
    return loaded;
}

Snapshot perform(const ReadModule& operation, const WorkerContext& context) {
    const Module& module = operation.module;
    context.startReading("the input");
    Snapshot snapshot =
        module.format == ModuleFormat::Spirv
            ? context.read(spirv::Module(spirv::wordsFromBytes(module.binary), module.listing), module.validation)
            : context.read(ir::Module(module), module.ir);
    std::tie(snapshot.module.format, snapshot.module.binary) = std::tie(module.format, module.binary);
    return snapshot;
}

PassesEnded perform(const ReadPassLog& operation, const WorkerContext& context) {
    const Input& log = operation.input;
    context.startReading("the input");
    std::optional<StageReader> stages;
    spirv::PrintAllStream stream([&](const std::string& pass, std::string text) {
        if (!stages) {
            Snapshot first = loadSpirv({log.kind, text, log.path}, operation.targetEnvironment, context);
            stages.emplace(context, first.module);
            context.send(NewStage{{Stage::Kind::Input, std::string(kInputPass)}, std::move(first)});
        }
        stages->addPrinted(pass, std::move(text));
    });
    stream.feed(log.content);
    stream.finish();
    context.send(LogText{stream.messages()});
    return {{.output = std::string(trimmed(stream.messagesSinceLastModule()))},
            stages.has_value(),
            stream.unfinishedPass(),
            stream.endedInsideModule()};
}

} // namespace passlens
