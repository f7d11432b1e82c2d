// Source into stage 0, by glslang or by DXC, and on through the passes.
#include "core/formats/spirv/reader.h"
#include "core/formats/spirv/tools.h"
#include "core/frontends/compile_log.h"
#include "core/frontends/glslang/glslang_compiler.h"
#include "core/frontends/target_environment.h"
#include "core/frontends/toolchain.h"
#include "core/support/child_process.h"
#include "core/support/files.h"
#include "core/worker/operations/run.h"

#include <QRegularExpression>

#include <algorithm>

namespace passlens {
namespace {

constexpr std::string_view kWhereDxcIs =
    "install the Vulkan SDK, or a release from github.com/microsoft/DirectXShaderCompiler, and put dxc on PATH or name "
    "it with --dxc";

Tool describeDxc(const std::string& program, const Limits& limits) {
    static const QRegularExpression kFullVersion(R"(\d+\.\d+\.\d+(?:\.\d+)?)");
    static const QRegularExpression kShortVersion(R"(\d+\.\d+\S*)");
    const QString output = QString::fromStdString(runProgram(program, {"--version"}, limits).output);
    const QString version =
        (kFullVersion.match(output).hasMatch() ? kFullVersion : kShortVersion).match(output).captured();
    return {"DXC", version.isEmpty() ? "(unknown version)" : version.toStdString(), program};
}

/// A name that PassLens does not know is left for DXC to judge.
std::string environmentForDxc(const std::string& name) {
    const std::optional<TargetEnvironment> known = TargetEnvironment::parse(name);
    if (known && known->forDxc().empty())
        throw UserError("--target-env", concat("DXC cannot compile for '", name, "'; give one such as vulkan1.2"));
    return known ? known->forDxc() : name;
}

std::vector<std::string> dxcCommand(const DxcArguments& arguments, const EntryPoint& entry, bool forSpirv) {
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
    // DXC reads a leading dash or @ as an option or a response file.
    words.push_back(arguments.source.starts_with('-') || arguments.source.starts_with('@') ? "./" + arguments.source
                                                                                           : arguments.source);
    return words;
}

void completeDxcArguments(Run& run, DxcArguments& arguments, const EntryPoint& entry,
                          const std::vector<SourceText>& files) {
    if (!arguments.has("-fspv-debug=") && !arguments.has("-Zi")) {
        arguments.other.emplace_back(run.info.target == "dxil" ? "-Zi" : "-fspv-debug=vulkan-with-source");
        if (!run.request.command.empty())
            run.remark(concat("The command asks for no debug info, so ", arguments.other.back(), " was added."));
    }
    // Naming any extension switches off all the others, the one for debug info included.
    if (arguments.has("-fspv-extension=") && arguments.has("-fspv-debug=vulkan") &&
        !arguments.has("-fspv-extension=KHR") && !arguments.has("-fspv-extension=SPV_KHR_non_semantic_info"))
        arguments.other.emplace_back("-fspv-extension=SPV_KHR_non_semantic_info");
    if (!run.request.command.empty() || run.request.recompile)
        return;
    if (arguments.targetEnvironment.empty())
        arguments.targetEnvironment = "vulkan1.2"; // DXC's own default has no wave operations or ray tracing.
    const bool needs16Bits = std::ranges::any_of(files, [](const SourceText& file) {
        return contains(file.text, "float16_t") || contains(file.text, "int16_t");
    });
    if (needs16Bits && run.request.profile.empty() && !arguments.has("-enable-16bit-types")) {
        arguments.other.emplace_back("-enable-16bit-types");
        run.remark(
            concat("The source names 16-bit types, so ", entry.profile, " was compiled with -enable-16bit-types."));
    }
}

void followDxc(Run& run, std::vector<std::string> command) {
    const std::string output = run.scratchPath("output.spv");
    command.insert(command.end(), {"-Fo", output, "-fspv-print-all"});
    Run::Ending ending = run.follow(run.info.compiler.path, command);
    // Once DXC has printed a stage it loses its own messages, and older versions cannot print stages at all.
    command.pop_back();
    if (ending.outcome.kind == Outcome::Kind::Failed && (ending.lastWords.empty() || !ending.printedStages)) {
        const Outcome quiet = runProgram(run.info.compiler.path, command, run.request.limits);
        run.send(LogText{quiet.output});
        ending.lastWords = trimmed(quiet.output);
        if (!ending.printedStages)
            ending.outcome = quiet;
    }
    if (!ending.printedStages)
        ending.unfinishedPass = kAllDxcPasses;
    if (ending.printedStages || !ending.outcome.succeeded()) {
        run.conclude(ending);
        return;
    }
    run.remark("DXC did not print its stages, so all of its passes are shown as one.");
    run.stages().addPrinted(ending.unfinishedPass, spirv::disassemble(spirv::wordsFromBytes(readBytes(output))));
}

void runDxc(Run& run, DxcArguments& arguments, const EntryPoint& entry, const std::vector<SourceText>& files) {
    const std::string& dxc = run.info.compiler.path;
    completeDxcArguments(run, arguments, entry, files);
    if (run.info.passes == "legalize") {
        std::erase_if(arguments.other, [](const std::string& word) { return word.starts_with("-O"); });
        arguments.other.emplace_back(run.info.target == "dxil" ? "-Od" : "-O0");
    }
    run.info.compilerArguments = arguments.other;
    run.info.targetEnvironment = arguments.targetEnvironment;
    std::vector<std::string> command = dxcCommand(arguments, entry, run.info.target == "spirv");
    const bool runsItsOwnPasses = (run.request.spirvOpt.empty() || run.info.target == "dxil") &&
                                  (run.info.passes == "optimize" || run.info.passes == "legalize");
    if (run.purpose == Job::Purpose::Finish && runsItsOwnPasses) {
        command.insert(command.end(), {"-Fo", run.scratchPath("result")});
        requireCompiled(run, runProgram(dxc, command, run.request.limits), entry, command.back());
        const std::string bytes = readBytes(command.back());
        run.begin(run.info.target == "dxil" ? readIr(run, {Input::Kind::Container, bytes})
                                            : spirv::read(spirv::Module(spirv::wordsFromBytes(bytes)), std::nullopt));
        return;
    }
    run.send(LogText{concat("dxc ", joinCommandLine(command), '\n')});
    if (run.info.target == "dxil") {
        replayDxilPasses(run, command, entry);
        return;
    }
    std::vector<std::string> frontEnd = command;
    frontEnd.insert(frontEnd.end(), {"-fcgl", "-Fo", run.scratchPath("front-end.spv")});
    const Outcome outcome = runProgram(dxc, frontEnd, run.request.limits);
    requireCompiled(run, outcome, entry, frontEnd.back());
    const spirv::Module module(spirv::wordsFromBytes(readBytes(frontEnd.back())));
    spirv::ValidationOptions validation = validationFor(arguments, true);
    validation.beforeLegalisation = true;
    run.begin(module, validation);
    if (!runsItsOwnPasses) {
        run.send(LogText{outcome.output});
        run.optimise(module.words());
        return;
    }
    run.info.optimiser = run.info.compiler;
    run.send(run.info);
    run.stages().release();
    followDxc(run, command);
}

void runGlslang(Run& run, const DxcArguments& arguments, const EntryPoint& entry,
                const std::vector<SourceText>& files) {
    if (!glslangSupports(entry)) {
        const bool known =
            entry.profile.starts_with("lib_") || entry.profile.starts_with("ms_") || entry.profile.starts_with("as_");
        throw UserError(run.info.input,
                        known ? concat("this shader needs DXC, because the built-in glslang has no ", entry.profile,
                                       "; ", kWhereDxcIs)
                              : concat("'", entry.profile, "' is not a profile; give one such as ps_6_6"));
    }
    if (!arguments.targetEnvironment.empty() && !TargetEnvironment::parse(arguments.targetEnvironment))
        throw UserError(run.info.input, concat("the built-in glslang cannot compile for '", arguments.targetEnvironment,
                                               "'; give an environment such as vulkan1.2 or spv1.4"));
    if (!run.request.command.empty() && run.request.dxc != kNoDxc)
        run.remark(
            "The command is for DXC, which was not found, so this is the built-in glslang's output and not DXC's.");
    if (const std::vector<std::string> ignored = ignoredByGlslang(arguments); !ignored.empty())
        run.remark(concat("glslang has no counterpart for these, and ignored them: ", joinCommandLine(ignored)));
    const FrontEndOutput output = compileWithGlslang(arguments, entry);
    if (output.words.empty() && contains(output.log, "Could not process include directive"))
        throw UserError(
            compileError(run.info.input, run.info.compiler, output.log, "Add the include's folder with -I"));
    if (output.entryMissing)
        throw UserError(run.info.input, missingEntryMessage(entry));
    if (output.words.empty()) {
        const std::string reason = entry.isGlsl ? "" : whyDxcMayHelp(files, output.log);
        throw UserError(compileError(run.info.input, run.info.compiler, output.log,
                                     reason.empty() ? "" : concat(reason, "; ", kWhereDxcIs)));
    }
    run.send(LogText{output.log});
    const spirv::Module module(output.words);
    spirv::ValidationOptions validation = validationFor(arguments, false);
    validation.beforeLegalisation = !entry.isGlsl;
    validation.versionGuessed = arguments.targetEnvironment.empty();
    run.begin(module, validation);
    run.optimise(module.words());
}

std::string preprocessWithDxc(Run& run, DxcArguments& arguments, const EntryPoint& entry,
                              const std::vector<SourceText>& files) {
    // The profile, the target and -enable-16bit-types each define macros, so this is the compile's own command.
    completeDxcArguments(run, arguments, entry, files);
    std::vector<std::string> command = dxcCommand(arguments, entry, run.info.target == "spirv");
    command.insert(command.end(), {"-P", "-Fi", run.scratchPath("preprocessed.hlsl")});
    requireCompiled(run, runProgram(run.info.compiler.path, command, run.request.limits), entry, command.back());
    return readSource(command.back());
}

void compile(Run& run, DxcArguments& arguments, const std::vector<SourceText>& files, const EntryPoint& entry,
             const std::string& dxc) {
    run.info.entry = entry.profile.starts_with("lib") ? "" : entry.name;
    run.info.profile = entry.profile;
    run.info.entryPoints = entry.candidates;
    run.info.defines = arguments.defines;
    std::ranges::sort(run.info.defines);
    run.info.compilerArguments = arguments.other;
    run.info.targetEnvironment = arguments.targetEnvironment;
    if (run.purpose == Job::Purpose::Flatten) {
        run.send(GeneratedFile{entry.isGlsl ? "glsl" : "hlsl", flattened(arguments)});
        return;
    }
    run.info.passes = run.request.passes.empty() ? "optimize" : run.request.passes;
    if (!run.request.target.empty())
        run.info.target = run.request.target;
    if (run.info.target == "dxil" && dxc.empty())
        throw UserError(run.info.input, entry.isGlsl ? "GLSL cannot be compiled to DXIL"
                                                     : concat("compiling to DXIL needs DXC; ", kWhereDxcIs));
    run.info.compiler = dxc.empty() ? glslangTool() : describeDxc(dxc, run.request.limits);
    if (!arguments.dropped.empty())
        run.remark(
            concat("Dropped from the compiler's arguments, so that it only compiles: ", join(arguments.dropped, " ")));
    run.send(run.info);
    run.send(Activity{"compiling with " + describe(run.info.compiler)});
    if (run.purpose == Job::Purpose::Preprocess)
        run.send(GeneratedFile{entry.isGlsl ? "glsl" : "hlsl", dxc.empty()
                                                                   ? preprocessWithGlslang(arguments, entry)
                                                                   : preprocessWithDxc(run, arguments, entry, files)});
    else if (dxc.empty())
        runGlslang(run, arguments, entry, files);
    else
        runDxc(run, arguments, entry, files);
}

/// At SPIR-V 1.0 glslang puts its options ahead of the text that it embeds, where GLSL allows nothing before #version.
std::string withoutGlslangsPrelude(const std::string& text) {
    constexpr std::string_view kEnd = "\n#line 1\n";
    const std::size_t end = text.starts_with("// OpModuleProcessed ") ? text.find(kEnd) : std::string::npos;
    return end == std::string::npos ? text : text.substr(end + kEnd.size());
}

/// The request's own options win over those of a command or a module.
void applyRequest(const Request& request, DxcArguments& arguments) {
    arguments.parse(request.compilerArguments, DxcArguments::Origin::User);
    for (const auto& [target, value] : {std::pair(&arguments.entry, request.entry),
                                        {&arguments.profile, request.profile},
                                        {&arguments.targetEnvironment, request.targetEnvironment}})
        if (!value.empty())
            *target = value;
    arguments.includeFolders.insert(arguments.includeFolders.begin(), request.includeFolders.begin(),
                                    request.includeFolders.end());
    for (const std::string& definition : request.defines)
        arguments.define(definition);
}

} // namespace

void requireCompiled(const Run& run, const Outcome& outcome, const EntryPoint& entry, const std::string& output) {
    if (contains(outcome.output, "missing entry point definition") && errorsInLog(outcome.output).size() == 1)
        throw UserError(run.info.input, missingEntryMessage(entry));
    if (outcome.kind == Outcome::Kind::Failed && !trimmed(outcome.output).empty())
        throw UserError(compileError(run.info.input, run.info.compiler, outcome.output, {}));
    if (!outcome.succeeded() || !isFile(output))
        throw UserError(InputError{concat(run.info.input, ": ", describe(run.info.compiler), ' ',
                                          outcome.succeeded() ? "wrote no module" : outcome.description),
                                   {},
                                   outcome.output});
}

spirv::ValidationOptions validationFor(const DxcArguments& arguments, bool compiledByDxc) {
    using Layout = spirv::ValidationOptions::Layout;
    spirv::ValidationOptions options;
    if (const std::optional<TargetEnvironment> known = TargetEnvironment::parse(arguments.targetEnvironment))
        options.environment = known->forSpirvTools();
    else if (spirv::isTargetEnvironment(arguments.targetEnvironment))
        options.environment = arguments.targetEnvironment;
    if (!compiledByDxc)
        return options;
    options.layout = arguments.has("-fvk-use-gl-layout") ? Layout::Strict : Layout::Relaxed;
    if (arguments.has("-fvk-use-dx-layout") || arguments.has("-fvk-use-scalar-layout"))
        options.layout = Layout::Scalar;
    return options;
}

void inspectSource(Run& run, DxcArguments arguments) {
    const std::string source = arguments.source;
    applyRequest(run.request, arguments);
    arguments.source = source;
    run.info.kind = RunInfo::InputKind::Source;
    const std::vector<SourceText> files = readSourceTree(source, arguments.includeFolders);
    run.send(run.info);
    const EntryPoint entry = chooseEntryPoint(files, arguments.entry, arguments.profile);
    if (entry.isGlsl && !run.request.dxc.empty() && run.request.dxc != kNoDxc)
        throw UserError(source, "this is GLSL, which DXC does not compile; leave out --dxc");
    const std::string dxc = entry.isGlsl ? "" : findDxc(run.request.dxc);
    // As for DXC itself, a command without -spirv means DXIL.
    run.info.target = !run.request.command.empty() && !arguments.asksForSpirv && !dxc.empty() ? "dxil" : "spirv";
    // DXC reads UTF-16 only on Windows, and standard input nowhere, so it is given a copy.
    const auto needsCopy = [](const SourceText& file) {
        return file.path == kStandardInput || contains(readBytes(file.path), std::string_view("\0", 1));
    };
    if (!dxc.empty() && std::ranges::any_of(files, needsCopy))
        mirrorSourceTree(files, run.mirrorRoot(), arguments);
    compile(run, arguments, files, entry, dxc);
}

std::string whyNotRecompilable(const Snapshot& loaded) {
    const Provenance& origin = loaded.provenance;
    if (origin.mainFile == kNone || !loaded.files[origin.mainFile].comesFromModule())
        return "it does not embed its source";
    if (origin.producer != "DXC" && origin.producer != "glslang")
        return "it was made by neither DXC nor glslang";
    return origin.arguments.empty() ? "it does not embed its compiler's arguments" : "";
}

void recompile(Run& run, const Snapshot& loaded) {
    if (const std::string whyNot = whyNotRecompilable(loaded); !whyNot.empty())
        throw UserError(run.info.input, "this cannot be recompiled, because " + whyNot);
    DxcArguments arguments;
    arguments.parse(splitCommandLine(loaded.provenance.arguments), DxcArguments::Origin::Module);
    applyRequest(run.request, arguments);
    const bool wantsDxc = run.request.dxc.empty() ? loaded.provenance.producer == "DXC" : run.request.dxc != kNoDxc;
    const std::string dxc = wantsDxc ? findDxc(run.request.dxc) : "";
    if (wantsDxc && dxc.empty())
        throw UserError(run.info.input, concat("this was compiled by DXC, so recompiling it needs DXC; ", kWhereDxcIs));

    std::vector<SourceText> files;
    for (const SourceFile& file : loaded.files) {
        const std::string& text = file.origin == SourceFile::Origin::Embedded ? file.text : file.unrenumberedText;
        if (!text.empty())
            files.insert(&file == &loaded.files[loaded.provenance.mainFile] ? files.begin() : files.end(),
                         {file.path, withoutGlslangsPrelude(text)});
    }
    std::vector<std::string> trusted = run.request.includeFolders;
    for (const std::string& folder : run.request.sourceFolders)
        trusted.push_back(arguments.includeFolders.emplace_back(folder.substr(folder.find('=') + 1)));
    std::ranges::transform(trusted, trusted.begin(), absolutePath);
    trusted.push_back(run.mirrorRoot());
    const EntryPoint entry = chooseEntryPoint(files, arguments.entry, arguments.profile);
    mirrorSourceTree(files, run.mirrorRoot(), arguments);
    requireOwnIncludes(arguments, run.info.input, trusted);
    run.info.target = loaded.provenance.target;
    run.send(LoadedModule{loaded});
    compile(run, arguments, files, entry, dxc);
}

} // namespace passlens
