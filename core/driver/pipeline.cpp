// The stages as they arrive, and how a run of passes ends. Each kind of input is in pipeline_inputs.cpp.
#include "core/driver/pipeline.h"

#include "core/frontends/pass_list.h"
#include "core/support/files.h"

#include <QRegularExpression>

#include <algorithm>

namespace passlens {
namespace {

/// The stage that a conversion starts from has come, so the rest are not needed.
struct EnoughStages : std::exception {};

/// What a program said when it stopped before its first stage.
UserError rejection(const RunInfo& info, const Outcome& outcome) {
    const std::string_view messages = outcome.output;
    static const QRegularExpression kUnknown(R"((?:Unknown flag '|error: )(--?[^' ]+)(?:'| is not a valid flag))");
    const QString flag = kUnknown.match(QString::fromStdString(std::string(messages))).captured(1);
    if (!flag.isEmpty())
        return {info.input, concat("unknown pass '", flag.mid(2).toStdString(), "' for ", describe(info.optimiser),
                                   "; `spirv-opt --help` lists the passes")};
    const std::string_view firstLine = trimmed(messages.substr(0, messages.find('\n')));
    return {info.input,
            concat(describe(info.optimiser), ' ', outcome.succeeded() ? "printed no stage" : outcome.description,
                   firstLine.empty() ? "" : ": ", firstLine)};
}

/// -E on a module. A library's functions have mangled names, such as ?shade@@YAXXZ.
void chooseEntryPoint(const Snapshot& snapshot, const std::string& wanted, RunInfo& info) {
    std::vector<std::string> names;
    for (const Function& function : snapshot.functions)
        if (const std::size_t mangled = function.entryName.find('?'); mangled < 2)
            names.push_back(function.entryName.substr(mangled + 1, function.entryName.find('@') - mangled - 1));
        else if (!function.entryName.empty())
            names.push_back(function.entryName);
    // One function may be several entry points.
    if (!wanted.empty() && !names.empty() && std::ranges::count(names, wanted) == 0 &&
        !contains(snapshot.module.listing.substr(0, snapshot.module.listing.find("OpString")),
                  concat(" \"", wanted, '"')))
        throw UserError(info.input, concat("there is no entry point '", wanted, "'; it has ", join(names, ", ")));
    info.entry = wanted;
}

/// Only DXC is known to record all of its defines.
void noteDefines(Provenance& provenance, const RunInfo& info) try {
    CompilerArguments recorded{.compiler = provenance.producer};
    if (!info.compiler.ran())
        recorded.parse(splitCommandLine(provenance.arguments), CompilerArguments::Origin::Module);
    provenance.defines = info.compiler.ran() ? info.defines : recorded.defines;
    provenance.hasAllDefines = info.compiler.ran() || (provenance.producer == "DXC" && !provenance.arguments.empty());
} catch (const UserError&) {
    provenance.hasAllDefines = false;
}

} // namespace

Pipeline::Pipeline(PipelineState& state, const std::stop_token& stop, std::function<void(Stage)> onStage)
    // spirv-opt's options for its validator are for ours.
    : state(state), worker({.workingFolder = state.request.workingFolder,
                            .limits = state.request.limits,
                            .checksBlockLayout = !contains(state.request.passes, "-block-layout")},
                           stop),
      stop_(stop), onStage_(std::move(onStage)) {
    worker.onEvent = [this](WorkerEvent& event) { receive(event); };
}

void Pipeline::receive(WorkerEvent& event) {
    RunInfo& info = state.info;
    if (auto* next = std::get_if<NewStage>(&event)) {
        if (next->stage.kind == Stage::Kind::Input)
            begin(std::move(next->snapshot).value_or(Snapshot{}));
        else
            add(std::move(next->stage), std::move(next->snapshot));
    } else if (auto* preview = std::get_if<Preview>(&event)) {
        state.locator.locate(preview->snapshot, info.dependencies);
        onPreview(std::move(preview->snapshot));
    } else if (const auto* chosen = std::get_if<OptimiserChosen>(&event)) {
        info.optimiser = chosen->tool;
    } else if (std::holds_alternative<PassesStarted>(event)) {
        release();
    } else if (const auto* log = std::get_if<LogText>(&event)) {
        state.log += log->text;
    } else if (const auto* remark = std::get_if<Remark>(&event)) {
        info.remarks.push_back(remark->text);
    } else if (const std::string& path = std::get<FileRead>(event).path;
               std::ranges::count(info.dependencies, path) == 0) {
        info.dependencies.push_back(path);
    }
}

void Pipeline::add(Stage stage, std::optional<Snapshot> snapshot) {
    release();
    if (state.hasFailed)
        return; // What comes after a gap could be blamed on the wrong pass.
    if (state.lastNumber != kNone && state.lastNumber == state.request.conversion.stage)
        throw EnoughStages();
    state.lastNumber += stage.kind == Stage::Kind::Reload ? 0 : 1;
    state.hasFailed = stage.kind == Stage::Kind::Failed;
    if (snapshot)
        stage.snapshot = complete(std::move(*snapshot));
    if (stage.snapshot)
        state.last = stage.snapshot;
    if (stage.kind == Stage::Kind::Input)
        input_ = std::move(stage);
    else
        onStage_(std::move(stage));
}

SharedSnapshot Pipeline::complete(Snapshot snapshot) {
    state.locator.locate(snapshot, state.info.dependencies);
    noteDefines(snapshot.provenance, state.info);
    if (snapshot.validator.ran())
        state.info.validator = snapshot.validator;
    return std::make_shared<const Snapshot>(std::move(snapshot));
}

void Pipeline::addOwnStage(Stage stage) {
    add(std::move(stage), std::nullopt);
}

void Pipeline::recompile(SharedSnapshot module) try {
    state.request.recompile = true;
    state.recompiled = std::move(module);
    runSource({});
    release();
} catch (const FormatError& error) {
    throw UserError(state.info.input, error.what());
}

void Pipeline::begin(Snapshot input) {
    state.info.target = input.provenance.target;
    if (!state.info.compiler.ran())
        chooseEntryPoint(input, state.request.entry, state.info);
    add({Stage::Kind::Input, std::string(kInputPass)}, std::move(input));
}

void Pipeline::release() {
    if (std::optional<Stage> input = std::exchange(input_, {}))
        onStage_(std::move(*input));
}

void Pipeline::run(Mode mode) {
    mode_ = mode;
    try {
        runInput(open());
    } catch (const EnoughStages&) {
        state.request.conversion.stage = kNone;
    }
    release();
    if (const Index wanted = std::exchange(state.request.conversion.stage, kNone);
        wanted > state.lastNumber && !state.hasFailed)
        throw UserError(state.info.input, concat("there is no stage ", wanted, "; the last is ", state.lastNumber));
}

void Pipeline::runPasses(const std::string& passes) try {
    const Request& request = state.request;
    conclude(worker.run(RunPasses{
        state.last->module,
        state.last->isSpirv() ? passesFor(passes, state.last->provenance, state.info.compilerArguments) : passes,
        std::exchange(without_, {}), request.spirvOpt, request.targetEnvironment, mode_ == Mode::WithoutDebugInfo,
        mode_ == Mode::ResultOnly}));
} catch (const FormatError& error) {
    throw UserError(state.info.input, error.what());
}

void Pipeline::conclude(const PassesEnded& ended) {
    using enum Outcome::Kind;
    const Outcome& outcome = ended.outcome;
    if (!ended.printedStages && (outcome.kind == Succeeded || outcome.kind == Failed || outcome.kind == NotStarted))
        throw rejection(state.info, outcome);
    if (!outcome.succeeded())
        addFailure(ended.unfinishedPass, outcome);
    else if (!ended.unfinishedPass.empty())
        addFailure(ended.unfinishedPass, {Failed, "ended without printing its result", outcome.output});
}

void Pipeline::addFailure(const std::string& pass, const Outcome& outcome) {
    using enum Outcome::Kind;
    RunInfo& info = state.info;
    if (outcome.kind == Killed) {
        info.shortfall = {Shortfall::Kind::RunEndedEarly, concat(info.optimiser.name, ' ', outcome.description)};
        return;
    }
    add({Stage::Kind::Failed, pass.empty() ? std::string(kReloadPass) : pass, {}, outcome.description, outcome.output},
        {});
    if (outcome.kind == OutOfTime || outcome.kind == OutOfMemory)
        info.shortfall = {Shortfall::Kind::PassHitLimit,
                          concat(pass.empty() ? info.optimiser.name : pass, ' ', outcome.description)};
}

std::string causeOf(const UserError& error, const std::string& input) {
    const std::string& message = error.error.message;
    return message.starts_with(input + ": ") ? message.substr(input.size() + 2) : message;
}

std::optional<RunInfo> runUnchecked(const Request& request, Pipeline::Mode mode, const std::stop_token& stop,
                                    const std::function<void(Stage)>& onStage, bool validates) try {
    PipelineState state{request};
    Pipeline pipeline(state, stop, onStage);
    pipeline.worker.options.validates = validates;
    pipeline.run(mode);
    return state.hasFailed || state.info.shortfall.kind != Shortfall::Kind::None ? std::nullopt
                                                                                 : std::optional(state.info);
} catch (const UserError&) {
    return std::nullopt;
} catch (const WorkerFailure&) {
    return std::nullopt;
}

bool holdsOnePipeline(const std::string& folder, std::set<std::string> sourceNames) {
    // Modules that contradict each other are refused. Copies, and modules that name no source, prove nothing.
    std::set<std::string> withSource;
    const auto onStage = [&](const Stage& stage) {
        if (!stage.snapshot)
            return;
        for (const SourceFile& file : stage.snapshot->files)
            sourceNames.erase(std::string(fileName(file.path)));
        if (withSource.size() < 2 &&
            (!stage.snapshot->files.empty() || (!withSource.empty() && contains(stage.pass, "strip"))))
            withSource.insert(stage.snapshot->module.listing);
    };
    return runUnchecked({.input = folder}, Pipeline::Mode::EveryStage, {}, onStage) && withSource.size() > 1 &&
           sourceNames.empty();
}

GeneratedFile expandSource(const Request& request, ExpandSource::Form form) try {
    PipelineState state{request};
    return Pipeline(state, {}, {}).expandSource(form);
} catch (const WorkerFailure& failure) {
    throw UserError(request.input, failure.sentence());
}

} // namespace passlens
