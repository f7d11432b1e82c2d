// From a request to the right kind of run. Modules and logs are handled here, and source in source_job.cpp.
#include "core/formats/llvm/module.h"
#include "core/formats/spirv/assembly_text.h"
#include "core/formats/spirv/print_all_stream.h"
#include "core/formats/spirv/reader.h"
#include "core/formats/spirv/tools.h"
#include "core/frontends/target_environment.h"
#include "core/frontends/toolchain.h"
#include "core/inputs/modules/input_kind.h"
#include "core/inputs/saved_trace.h"
#include "core/inputs/stage_files.h"
#include "core/source/lines.h"
#include "core/support/files.h"
#include "core/worker/operations/run.h"

#include <QDir>
#include <QRegularExpression>

#include <algorithm>

namespace passlens {
namespace {

struct Loaded {
    std::unique_ptr<spirv::Module> module;
    spirv::ValidationOptions validation;
};

Loaded load(const Run& run, const Input& input) {
    Loaded loaded;
    bool guessed = false;
    if (input.kind == Input::Kind::SpirvBinary) {
        loaded.module = std::make_unique<spirv::Module>(spirv::wordsFromBytes(input.content));
    } else {
        const std::optional<std::uint32_t> stated = spirv::statedVersion(input.content);
        spirv::Words words =
            spirv::assemble(input.content, stated.value_or(spirv::versionWord(spirv::kNewestMinorVersion)));
        guessed = !stated;
        if (guessed && run.validates())
            words[1] = spirv::guessVersion(spirv::Module(words, input.content));
        loaded.module = std::make_unique<spirv::Module>(std::move(words), input.content);
    }
    if (const std::string missing = loaded.module->incompleteness(); !missing.empty())
        throw FormatError("it is cut short: " + missing);

    const Provenance origin = spirv::provenanceOf(*loaded.module);
    DxcArguments arguments;
    try {
        arguments.parse(splitCommandLine(origin.arguments), DxcArguments::Origin::Module);
    } catch (const UserError&) {
        arguments = {}; // Damaged arguments only mean that the validator's options are unknown.
    }
    // The rules of an environment may not be those of a guessed version, and glslang's record of it is approximate.
    if (guessed || origin.producer != "DXC")
        arguments.targetEnvironment.clear();
    if (!run.request.targetEnvironment.empty())
        arguments.targetEnvironment = run.request.targetEnvironment;
    if (const std::uint32_t minor = spirv::minorVersion(loaded.module->words()[1]);
        !guessed && !run.request.recompile && !run.request.targetEnvironment.empty() &&
        minor > spirv::newestMinorVersionOf(validationFor(arguments, false).environment))
        throw UserError(run.info.input, concat("this is SPIR-V 1.", minor, ", which is too new for --target-env ",
                                               run.request.targetEnvironment));
    loaded.validation = validationFor(arguments, origin.producer == "DXC" && !origin.arguments.empty());
    loaded.validation.versionGuessed = guessed;
    loaded.validation.beforeLegalisation =
        contains(origin.arguments, "-fcgl") || input.kind == Input::Kind::PrintAllLog;
    return loaded;
}

void inspectModule(Run& run, const Input& input) {
    run.send(reading("the input"));
    const Loaded loaded = load(run, input);
    if (run.request.recompile) {
        recompile(run, spirv::read(*loaded.module, std::nullopt));
        return;
    }
    run.info.passes = run.request.passes.empty() ? "none" : run.request.passes;
    run.info.canRecompile = whyNotRecompilable(run.begin(*loaded.module, loaded.validation)).empty();
    run.optimise(loaded.module->words());
}

void inspectLog(Run& run, const Input& input) {
    run.info.kind = RunInfo::InputKind::Log;
    if (run.request.recompile || (!run.request.passes.empty() && run.request.passes != "none"))
        run.remark("A log has its own passes, so no others were run.");
    run.send(reading("the input"));
    bool begun = false;
    spirv::PrintAllStream stream([&](const std::string& pass, std::string text) {
        if (!std::exchange(begun, true)) {
            const Loaded loaded = load(run, {input.kind, text});
            run.begin(*loaded.module, loaded.validation);
            run.send(run.info);
        }
        run.stages().addPrinted(pass, std::move(text));
    });
    stream.feed(input.content);
    stream.finish();
    if (!begun)
        throw UserError(run.info.input, "this pass log is cut short before the end of its first module");
    run.send(LogText{stream.messages()});
    if (stream.unfinishedPass().empty() && !stream.endedInsideModule())
        return;
    // A log that merely stops is no evidence against the pass.
    static const QRegularExpression kFailure("error:|segmentation fault|abort|assert|core dumped|access violation",
                                             QRegularExpression::CaseInsensitiveOption);
    const std::string lastWords(trimmed(stream.messagesSinceLastModule()));
    if (!stream.endedInsideModule() && kFailure.match(QString::fromStdString(lastWords)).hasMatch()) {
        run.stages().addFailure(stream.unfinishedPass(), "crashed or failed, according to the log", lastWords);
        return;
    }
    run.info.shortfall = {Shortfall::Kind::InputCutShort, "the log is cut short"};
    run.remark(concat("The log is cut short: it ends ",
                      stream.unfinishedPass().empty() ? "inside a module" : "before the result of ",
                      stream.unfinishedPass(), "."));
}

std::string_view formatOf(Input::Kind kind, const Run& run) {
    if (kind == Input::Kind::SavedTrace)
        return "a saved trace";
    if (kind == Input::Kind::Container || run.info.target == "dxil")
        return "DXIL";
    return kind == Input::Kind::Ir ? "LLVM IR" : "SPIR-V";
}

Snapshot readStageFile(Run& run, const std::string& path) {
    const Input input = loadInput(path);
    run.send(reading(path));
    try {
        if (input.kind == Input::Kind::Container || input.kind == Input::Kind::Ir)
            return readIr(run, input);
        if (input.kind != Input::Kind::SpirvBinary && input.kind != Input::Kind::SpirvAssembly)
            throw UserError(path, "this is not a module");
        const Loaded loaded = load(run, input);
        run.conversionInput.validation = loaded.validation;
        return spirv::read(*loaded.module, run.validates() ? std::optional(loaded.validation) : std::nullopt);
    } catch (const FormatError& error) {
        throw UserError(path, concat("this cannot be read as ", formatOf(input.kind, run), ": ", error.what()));
    }
}

/// Why two modules cannot be stages of one shader; empty if they may. A pass may drop a fact, but not change it.
std::string differenceBetween(const Snapshot& first, const Snapshot& later) {
    const auto entryPointsOf = [](const Snapshot& snapshot) {
        std::set<std::string> names;
        for (const Function& function : snapshot.functions)
            names.insert(function.entryName);
        names.erase("");
        return names;
    };
    const std::set<std::string> entries = entryPointsOf(first);
    const std::set<std::string> laterEntries = entryPointsOf(later);
    if (!entries.empty() && !laterEntries.empty() && std::ranges::find_first_of(entries, laterEntries) == entries.end())
        return "entry points";
    if (!first.provenance.arguments.empty() && !later.provenance.arguments.empty() &&
        first.provenance.arguments != later.provenance.arguments)
        return "compiler arguments";
    if (first.files.empty() || later.files.empty())
        return {};
    const SourceFile& main = later.files[std::max(later.provenance.mainFile, 0)];
    const auto isSame = [&](const SourceFile& file) {
        return normalPath(file.path) == normalPath(main.path) &&
               (!file.comesFromModule() || !main.comesFromModule() || sameText(file.text, main.text));
    };
    const bool haveMainFiles = first.provenance.mainFile != kNone && later.provenance.mainFile != kNone;
    const bool agree =
        haveMainFiles ? isSame(first.files[first.provenance.mainFile]) : std::ranges::any_of(first.files, isSame);
    return agree ? "" : "source files";
}

void inspectFolder(Run& run) {
    const std::vector<StageFile> stages = stageFilesIn(run.info.input);
    if (stages.empty())
        throw UserError(run.info.input, "this folder has no modules named like 001-pass.ext, so it is not a pipeline");
    run.info.kind = RunInfo::InputKind::Log;
    std::optional<Snapshot> first;
    for (const auto& [pass, path] : stages) {
        Snapshot snapshot = readStageFile(run, path);
        if (const std::string difference = first ? differenceBetween(*first, snapshot) : ""; !difference.empty())
            throw UserError(run.info.input, concat("this is not a pipeline: ", fileName(stages.front().path), " and ",
                                                   fileName(path), " have different ", difference));
        if (snapshot.validated)
            run.info.validator = snapshot.provenance.target == "spirv" ? Tool{"SPIRV-Tools", spirv::toolsVersion(), {}}
                                                                       : Tool{"LLVM", ir::llvmVersion(), {}};
        if (!first) {
            first = snapshot;
            run.begin(std::move(snapshot));
            run.send(run.info);
        } else {
            run.stages().addRead({Stage::Kind::Pass, pass, true, std::move(snapshot)});
        }
    }
}

/// What was found then is not looked for again, so nothing is validated.
void inspectSaved(Run& run, const Input& input) {
    run.send(reading("the input"));
    if (run.request.recompile || run.request.conversion.wanted() ||
        (!run.request.passes.empty() && run.request.passes != "none"))
        throw UserError(
            run.info.input,
            "a saved trace is shown as it was; export one of its stages to run passes on it or to convert it");
    bool hasBegun = false;
    const std::string results =
        decodeTrace(input.content, [&](const SavedModule& saved, const std::function<void(Snapshot&)>& restore) {
            StageMessage message{saved.kind, saved.pass, !saved.listing.empty()};
            if (message.hasSnapshot) {
                message.snapshot =
                    saved.format == ModuleFormat::Spirv
                        ? spirv::read(spirv::Module(spirv::wordsFromBytes(saved.binary), saved.listing), std::nullopt)
                        : readIr(run, {Input::Kind::Ir, saved.listing});
                std::tie(message.snapshot.binary, message.snapshot.moduleFormat) = std::tie(saved.binary, saved.format);
                restore(message.snapshot);
            }
            if (std::exchange(hasBegun, true))
                run.stages().addRead(std::move(message));
            else
                run.begin(std::move(message.snapshot));
        });
    run.stages().release();
    run.send(SavedResults{results});
}

/// A response file's paths lead from the working folder, as for DXC, or failing that from its own.
void rebaseOnResponseFile(DxcArguments& arguments) {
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
    checkConversion(request.conversion);
}

} // namespace

void runJob(Job job, const Channel& channel) {
    if (!job.modulesToLower.empty()) {
        lowerModules(job, channel);
        return;
    }
    Request& request = job.request;
    if (!request.workingFolder.empty() && !QDir::setCurrent(QString::fromStdString(request.workingFolder)))
        throw UserError(request.workingFolder, "there is no such folder");
    checkOptions(request);
    std::optional<Input> input = request.input.empty() ? std::nullopt : std::optional(loadInput(request.input));
    DxcArguments arguments;
    if (input && input->kind == Input::Kind::CommandLine) {
        request.command = "@" + std::exchange(request.input, {});
        input.reset();
    }
    const bool isResponseFile = request.command.starts_with('@') && isFile(request.command.substr(1));
    arguments.parse(isResponseFile ? std::vector{request.command} : splitCommandLine(request.command),
                    DxcArguments::Origin::User);
    if (!input) {
        rebaseOnResponseFile(arguments);
        if (arguments.source.empty())
            throw UserError(isResponseFile ? request.command.substr(1) : "--command",
                            "the command names no source file");
        request.input = arguments.source;
        input = loadInput(request.input);
    }
    arguments.source = request.input;
    if (input->kind == Input::Kind::Source && request.target.empty() && !request.conversion.to.empty())
        request.target = request.conversion.to == "dxil" || request.conversion.to == "llvm" ? "dxil" : "spirv";

    Run run(std::move(job), channel);
    try {
        if (input->kind == Input::Kind::Folder)
            inspectFolder(run);
        else if (input->kind == Input::Kind::Container || input->kind == Input::Kind::Ir)
            inspectIr(run, *input);
        else if (input->kind == Input::Kind::SavedTrace)
            inspectSaved(run, *input);
        else if (input->kind == Input::Kind::PrintAllLog)
            inspectLog(run, *input);
        else if (input->kind == Input::Kind::SpirvBinary || input->kind == Input::Kind::SpirvAssembly)
            inspectModule(run, *input);
        else
            inspectSource(run, arguments);
    } catch (const FormatError& error) {
        throw UserError(run.info.input,
                        concat(run.info.compiler.ran() ? "the output of " + describe(run.info.compiler) : "this",
                               " cannot be read as ", formatOf(input->kind, run), ": ", error.what()));
    }
    run.finish();
}

} // namespace passlens
