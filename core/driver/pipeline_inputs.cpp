// The operations that each kind of input takes.
#include "core/capture/capture.h"
#include "core/driver/pipeline.h"
#include "core/inputs/saved_trace.h"
#include "core/inputs/stage_files.h"
#include "core/model/keywords.h"
#include "core/source/lines.h"
#include "core/support/files.h"

#include <QRegularExpression>

#include <algorithm>

namespace passlens {
namespace {

bool isModule(Input::Kind kind) {
    using enum Input::Kind;
    return kind == SpirvBinary || kind == SpirvAssembly || kind == Container || kind == Ir;
}

bool asksForPasses(const Request& request) {
    return request.recompile || (!request.passes.empty() && request.passes != "none");
}

UserError unreadable(const std::string& path, Input::Kind kind, const RunInfo& info, const FormatError& error) {
    std::string_view format = kind == Input::Kind::Ir ? "LLVM IR" : "SPIR-V";
    if (kind == Input::Kind::Container || info.target == "dxil")
        format = "DXIL";
    return {path,
            concat(info.compiler.ran() ? "the output of " + describe(info.compiler) : "this", " cannot be read as ",
                   kind == Input::Kind::SavedTrace ? "a saved trace" : format, ": ", error.what())};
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

} // namespace

OpenInput::Result Pipeline::openCapture() {
    Request& request = state.request;
    const std::shared_ptr<const capture::Capture> captured = capture::readCapture(request, stop_);
    const capture::EventShader chosen = chooseShader(*captured, request);
    state.info.remarks.push_back(concat("From the capture's ", chosen.name(), " (", chosen.event->name,
                                        "), as RenderDoc ", captured->version, " reads it."));
    if (!captured->whyNotReplayed.empty())
        state.info.remarks.push_back(
            concat("Its events are numbered from 1, not by RenderDoc's event ids, since it does not replay here: ",
                   captured->whyNotReplayed, '.'));
    request.profile.clear();
    request.entry = request.entry.empty() && !request.recompile ? chosen.shader->entry : request.entry;
    Request ofShader = request;
    ofShader.input = chosen.shader->path;
    OpenInput::Result opened = worker.run(OpenInput{ofShader});
    opened.input.path = request.input;
    return opened;
}

OpenInput::Result Pipeline::open() {
    Request& request = state.request;
    state.info.input = request.input;
    const bool isCapture = capture::isCapture(capture::pathOf(request));
    if (request.event != kNone && !isCapture)
        throw UserError("--event", "this input is not a RenderDoc capture");
    OpenInput::Result opened =
        isCapture ? openCapture()
                  : worker.run(OpenInput{request, request.input == kStandardInput ? readBytes(request.input) : ""});
    state.info.input = request.input = opened.input.path;
    request.command = opened.command;
    if (request.passes.empty())
        request.passes = opened.passes;
    state.locator.workingFolder = absolutePath(request.workingFolder.empty() ? "." : request.workingFolder);
    // The paths of a compile lead from the working folder, and those in a module at best from the module's.
    state.locator.inputFolder = opened.input.kind == Input::Kind::Source ? "." : folderOf(request.input);
    state.locator.folders = request.sourceFolders;
    return opened;
}

void Pipeline::runInput(OpenInput::Result opened) {
    const Input::Kind kind = opened.input.kind;
    const Request& request = state.request;
    worker.options.previews = onPreview && !request.conversion.wanted() &&
                              (request.passes == "none" || (isModule(kind) && !asksForPasses(request)));
    try {
        if (isModule(kind))
            runModule(std::move(opened.input));
        else if (kind == Input::Kind::Folder)
            runFolder();
        else if (kind == Input::Kind::SavedTrace)
            runSaved(opened.input);
        else if (kind == Input::Kind::PrintAllLog)
            runLog(std::move(opened.input));
        else
            runSource(std::move(opened.arguments));
    } catch (const FormatError& error) {
        throw unreadable(state.info.input, kind, state.info, error);
    }
    if (!request.without.empty() && (state.info.passes.empty() || state.info.passes == "none"))
        throw UserError("--without", "this input is given no passes to run, so none can be left out");
    if (!request.without.empty())
        state.info.remarks.push_back(concat("Left out of the pipeline: ", join(request.without, ", "), '.'));
}

void Pipeline::runModule(Input input) {
    const Request& request = state.request;
    RunInfo& info = state.info;
    const WorkerOptions options = worker.options;
    if (request.recompile)
        worker.options.validates = worker.options.previews = false;
    LoadModule::Result loaded = worker.run(
        LoadModule{std::move(input), request.recompile ? "" : request.targetEnvironment, true, request.pdbs});
    worker.options = options;
    if (!request.recompile) // Which is the remedy.
        info.locals = loaded.locals;
    for (const std::string& remark : {request.recompile ? "" : loaded.whyNoLocals, loaded.aboutPdb})
        if (!remark.empty())
            info.remarks.push_back(remark);
    if (request.recompile) {
        if (!loaded.whyNotRecompilable.empty())
            throw UserError(info.input, "this cannot be recompiled, because " + loaded.whyNotRecompilable);
        state.recompiled = std::make_shared<const Snapshot>(std::move(loaded.snapshot));
        runSource({});
        return;
    }
    info.passes = request.passes.empty() ? "none" : request.passes;
    info.canRecompile = loaded.whyNotRecompilable.empty();
    begin(std::move(loaded.snapshot));
    if (info.passes == "none")
        return;
    // Ahead of the passes, so that they keep the variables that the conversion is to carry over.
    if (!state.last->isSpirv() && request.conversion.isThroughSpirv() && request.conversion.stage == kNone)
        worker.run(EditModule{state.last, EditModule::Kind::DropAddressSpaces});
    runPasses(info.passes);
}

void Pipeline::runLog(Input input) {
    RunInfo& info = state.info;
    info.kind = RunInfo::InputKind::Log;
    if (asksForPasses(state.request))
        info.remarks.emplace_back("A log has its own passes, so no others were run.");
    const PassesEnded ended = worker.run(ReadPassLog{std::move(input), state.request.targetEnvironment});
    if (!ended.printedStages)
        throw UserError(info.input, "this pass log is cut short before the end of its first module");
    if (ended.unfinishedPass.empty() && !ended.endedInsideModule)
        return;
    // A log that merely stops is no evidence against the pass.
    static const QRegularExpression kFailure("error:|segmentation fault|abort|assert|core dumped|access violation",
                                             QRegularExpression::CaseInsensitiveOption);
    if (!ended.endedInsideModule && kFailure.match(QString::fromStdString(ended.outcome.output)).hasMatch()) {
        addFailure(ended.unfinishedPass,
                   {Outcome::Kind::Failed, "crashed or failed, according to the log", ended.outcome.output});
        return;
    }
    info.shortfall = {Shortfall::Kind::InputCutShort, "the log is cut short"};
    info.remarks.push_back(concat("The log is cut short: it ends ",
                                  ended.unfinishedPass.empty() ? "inside a module" : "before the result of ",
                                  ended.unfinishedPass, "."));
}

void Pipeline::runFolder() {
    RunInfo& info = state.info;
    const std::vector<StageFile> files = stageFilesIn(pathBelow(state.locator.workingFolder, info.input));
    if (files.empty())
        throw UserError(info.input, "this folder has no modules named like 001-pass.ext, so it is not a pipeline");
    info.kind = RunInfo::InputKind::Log;
    worker.options.previews = false;
    const auto load = [&](const StageFile& file) {
        const std::string path = concat(info.input, info.input.ends_with('/') ? "" : "/", fileName(file.path));
        Input input = worker.run(OpenInput{{.input = path}}).input;
        const Input::Kind kind = input.kind;
        try {
            return worker.run(LoadModule{std::move(input), state.request.targetEnvironment}).snapshot;
        } catch (const FormatError& error) {
            throw unreadable(path, kind, info, error);
        }
    };
    begin(load(files.front()));
    const SharedSnapshot first = state.last;
    for (const StageFile& file : std::span(files).subspan(1)) {
        Snapshot snapshot = load(file);
        if (const std::string difference = differenceBetween(*first, snapshot); !difference.empty())
            throw UserError(info.input, concat("this is not a pipeline: ", fileName(files.front().path), " and ",
                                               fileName(file.path), " have different ", difference));
        add({.pass = file.pass}, std::move(snapshot));
    }
}

void Pipeline::runSaved(const Input& input) {
    if (asksForPasses(state.request) || state.request.conversion.wanted())
        throw UserError(
            state.info.input,
            "a saved trace is shown as it was; export one of its stages to run passes on it or to convert it");
    state.info.isSaved = true;
    worker.options.validates = false;
    state.savedResults = decodeTrace(input.content, [this](const SavedModule& saved,
                                                           const std::function<void(Snapshot&)>& restore) {
        std::optional<Snapshot> snapshot;
        if (!saved.module.listing.empty())
            restore(snapshot.emplace(worker.run(ReadModule{saved.module})));
        if (state.last || !snapshot)
            add({saved.kind == Stage::Kind::Input ? Stage::Kind::Pass : saved.kind, saved.pass}, std::move(snapshot));
        else
            begin(std::move(*snapshot));
    });
}

Compilation Pipeline::resolve(CompilerArguments arguments) {
    Request request = state.request;
    RunInfo& info = state.info;
    if (request.passes.empty())
        request.passes = "optimize";
    if (!state.recompiled) {
        info.kind = RunInfo::InputKind::Source;
        request.target = request.target.empty() ? request.conversion.impliedTarget() : request.target;
    }
    Compilation compilation = worker.run(ResolveSource{request, std::move(arguments), state.recompiled});
    state.locator.mirrorRoot = compilation.mirrorRoot;
    info.compiler = compilation.compiler;
    info.target = compilation.target;
    info.passes = request.passes;
    info.entry = compilation.entry.profile.starts_with("lib") ? "" : compilation.entry.name;
    info.profile = compilation.entry.profile;
    info.entryPoints = compilation.entry.candidates;
    info.defines = compilation.arguments.defines;
    std::ranges::sort(info.defines);
    info.compilerArguments = compilation.arguments.other;
    info.targetEnvironment = compilation.arguments.targetEnvironment;
    return compilation;
}

void Pipeline::runSource(CompilerArguments arguments) {
    const Compilation compilation = resolve(std::move(arguments));
    const bool isOneCompile = (compilation.runsItsOwnPasses || compilation.endsWithRealResult) &&
                              mode_ == Mode::ResultOnly && compilation.without.empty();
    begin(worker.run(Compile{compilation, isOneCompile}));
    if (isOneCompile)
        return;
    if (compilation.runsItsOwnPasses)
        conclude(worker.run(RunCompilersPasses{compilation, state.last->module}));
    else if (state.info.passes != "none")
        runPasses(state.info.passes);
    if (compilation.endsWithRealResult && mode_ == Mode::EveryStage && !state.hasFailed)
        addRealResult(compilation);
}

void Pipeline::addRealResult(const Compilation& compilation) try {
    add({.pass = "the real compile", .isRealResult = true}, worker.run(Compile{compilation, true}));
} catch (const UserError& failure) {
    addFailure("the real compile",
               {Outcome::Kind::Failed, "failed", concat(failure.error.message, '\n', failure.error.log)});
}

GeneratedFile Pipeline::expandSource(ExpandSource::Form form) {
    OpenInput::Result opened = open();
    if (isModule(opened.input.kind) && state.request.recompile)
        state.recompiled = std::make_shared<const Snapshot>(
            worker.run(LoadModule{std::move(opened.input), {}, true, state.request.pdbs}).snapshot);
    else if (opened.input.kind != Input::Kind::Source)
        throw UserError(state.info.input, "this is not source");
    const Compilation compilation = resolve(std::move(opened.arguments));
    std::string extension = compilation.entry.isGlsl ? "glsl" : "hlsl";
    if (compilation.compiler.name == kSlang && !lowered(compilation.arguments.source).ends_with(".hlsl"))
        extension = "slang";
    return {extension, worker.run(ExpandSource{compilation, form})};
}

} // namespace passlens
