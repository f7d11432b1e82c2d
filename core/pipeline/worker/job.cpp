// From a request to the right kind of run. Modules and logs are handled here, and source in source_job.cpp.
#include "core/pipeline/files.h"
#include "core/pipeline/toolchain.h"
#include "core/pipeline/worker/input_kind.h"
#include "core/pipeline/worker/run.h"
#include "core/spirv/assembly_text.h"
#include "core/spirv/print_all_stream.h"
#include "core/spirv/reader.h"
#include "core/spirv/tools.h"

#include <QDir>
#include <QRegularExpression>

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
        if (guessed && run.info.validator.ran())
            words[1] = spirv::guessVersion(spirv::Module(words, input.content));
        loaded.module = std::make_unique<spirv::Module>(std::move(words), input.content);
    }
    if (const std::string missing = loaded.module->incompleteness(); !missing.empty())
        throw spirv::FormatError("it is cut short: " + missing);

    const Provenance origin = spirv::provenanceOf(*loaded.module);
    DxcArguments arguments;
    try {
        arguments.parse(splitCommandLine(origin.arguments), DxcArguments::Origin::Module);
    } catch (const Refusal&) {
        arguments = {}; // Damaged arguments only mean that the validator's options are unknown.
    }
    // The rules of an environment may not be those of a guessed version, and glslang's record of it is approximate.
    if (guessed || origin.producer != "DXC")
        arguments.targetEnvironment.clear();
    if (!run.request.targetEnvironment.empty())
        arguments.targetEnvironment = run.request.targetEnvironment;
    loaded.validation = validationFor(arguments, origin.producer == "DXC" && !origin.arguments.empty());
    loaded.validation.versionGuessed = guessed;
    loaded.validation.beforeLegalisation =
        contains(origin.arguments, "-fcgl") || input.kind == Input::Kind::PrintAllLog;
    return loaded;
}

void inspectModule(Run& run, const Input& input) {
    run.send(Activity{"reading the input"});
    const Loaded loaded = load(run, input);
    if (run.request.recompile) {
        recompile(run, spirv::read(*loaded.module, std::nullopt));
        return;
    }
    run.info.passes = run.request.passes.empty() ? "none" : run.request.passes;
    run.info.canRecompile = obstacleToRecompiling(run.begin(*loaded.module, loaded.validation)).empty();
    run.optimise(loaded.module->words());
}

void inspectLog(Run& run, const Input& input) {
    run.info.kind = RunInfo::InputKind::Log;
    if (run.request.recompile || (!run.request.passes.empty() && run.request.passes != "none"))
        run.remark("A log has its own passes, so no others were run.");
    run.send(Activity{"reading the input"});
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
        throw Refusal(run.info.input, "this pass log is cut short before the end of its first module");
    run.send(LogText{stream.messages()});
    if (stream.unfinishedPass().empty())
        return;
    // A log that merely stops is no evidence against the pass.
    static const QRegularExpression kFailure("error:|segmentation fault|abort|assert|core dumped|access violation",
                                             QRegularExpression::CaseInsensitiveOption);
    const std::string lastWords(trimmed(stream.messagesSinceLastModule()));
    if (!stream.endedInsideModule() && kFailure.match(QString::fromStdString(lastWords)).hasMatch())
        run.stages().addFailure(stream.unfinishedPass(), "crashed or failed, according to the log", lastWords);
    else
        run.remark(concat("The log is cut short: it ends before the result of ", stream.unfinishedPass(), "."));
}

/// A response file's paths lead from the working folder, as for DXC, or failing that from its own.
void rebaseOnResponseFile(DxcArguments& arguments) {
    if (arguments.responseFiles.empty() || isFile(arguments.source) || arguments.source.starts_with('/'))
        return;
    const std::string folder = folderOf(arguments.responseFiles.front()) + '/';
    if (!isFile(folder + arguments.source))
        return;
    arguments.source = normalPath(folder + arguments.source);
    for (std::string& include : arguments.includeFolders)
        if (!include.starts_with('/'))
            include = normalPath(folder + include);
}

void checkOptions(const Request& request) {
    if (!request.target.empty() && request.target != "spirv")
        throw Refusal("--target", concat("'", request.target, "' is not available; this version compiles to spirv"));
    if (!request.targetEnvironment.empty() && !spirv::isTargetEnvironment(request.targetEnvironment))
        throw Refusal("--target-env",
                      concat("'", request.targetEnvironment, "' is not an environment; give one such as vulkan1.2"));
    if (!request.dxc.empty())
        findDxc(request.dxc);
}

} // namespace

void runJob(Job job, const Channel& channel) {
    Request& request = job.request;
    if (!request.workingFolder.empty() && !QDir::setCurrent(QString::fromStdString(request.workingFolder)))
        throw Refusal(request.workingFolder, "there is no such folder");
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
            throw Refusal(isResponseFile ? request.command.substr(1) : "--command", "the command names no source file");
        request.input = arguments.source;
        input = loadInput(request.input);
    }
    arguments.source = request.input;

    Run run(std::move(job), channel);
    run.info.dependencies = arguments.responseFiles;
    run.info.dependencies.push_back(arguments.source);
    try {
        if (input->kind == Input::Kind::PrintAllLog)
            inspectLog(run, *input);
        else if (input->kind == Input::Kind::SpirvBinary || input->kind == Input::Kind::SpirvAssembly)
            inspectModule(run, *input);
        else
            inspectSource(run, arguments);
    } catch (const spirv::FormatError& error) {
        throw Refusal(run.info.input,
                      concat(run.info.compiler.ran() ? "the output of " + describe(run.info.compiler) : "this",
                             " cannot be read as SPIR-V: ", error.what()));
    }
    run.finish();
}

} // namespace passlens
