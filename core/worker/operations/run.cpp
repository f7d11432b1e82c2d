#include "core/worker/operations/run.h"

#include "core/formats/spirv/dialects.h"
#include "core/formats/spirv/print_all_stream.h"
#include "core/formats/spirv/reader.h"
#include "core/formats/spirv/tools.h"
#include "core/frontends/pass_list.h"
#include "core/frontends/target_environment.h"
#include "core/frontends/toolchain.h"
#include "core/support/child_process.h"
#include "core/support/files.h"
#include "core/support/scratch_folder.h"
#include "core/worker/optimiser/packed_stage.h"
#include "core/worker/worker_client.h"

#include <QRegularExpression>

#include <algorithm>

namespace passlens {
namespace {

/// Instructions. Below this, the checks are over before a preview would be seen.
constexpr std::size_t kFewestToPreview = 20'000;

std::string versionOfSpirvOpt(const std::string& program, const Limits& limits) {
    static const QRegularExpression kVersion(R"(SPIRV-Tools v?(\S+))");
    const QString version =
        kVersion.match(QString::fromStdString(runProgram(program, {"--version"}, limits).output)).captured(1);
    return version.isEmpty() ? "(unknown version)" : version.toStdString();
}

/// What a program said when it stopped before its first stage.
UserError rejection(const RunInfo& info, const Outcome& outcome, std::string_view messages) {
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
        !contains(snapshot.listing.substr(0, snapshot.listing.find("OpString")), concat(" \"", wanted, '"')))
        throw UserError(info.input, concat("there is no entry point '", wanted, "'; it has ", join(names, ", ")));
    info.entry = wanted;
}

spirv::Words withoutDebugInfo(const spirv::Words& words) {
    const spirv::Module module(words);
    spirv::ModuleEditor editor(module);
    spirv::stripDebugInfo(editor, module);
    return std::move(editor).write();
}

} // namespace

Run::Run(Job job, Channel channel)
    : request(std::move(job.request)), purpose(job.purpose), channel_(std::move(channel)),
      scratchFolder_(std::move(job.scratchFolder)), validate_(job.validate),
      spirvOpt_(request.spirvOpt.empty() ? "" : namedProgram(request.spirvOpt)), workingFolder_(absolutePath(".")) {
    info.input = request.input;
}

const Snapshot& Run::begin(const spirv::Module& module, spirv::ValidationOptions validation) {
    // spirv-opt's options for its validator are for ours.
    if (validation.layout != spirv::ValidationOptions::Layout::Unchecked && contains(request.passes, "-block-layout"))
        validation.layout = spirv::ValidationOptions::Layout::Unchecked;
    send(reading("the input"));
    const std::optional<spirv::ValidationOptions> first = validate_ ? std::optional(validation) : std::nullopt;
    // It is read only after stage 0 has been validated.
    const auto later = std::make_shared<std::optional<spirv::ValidationOptions>>(first);
    conversionInput.validation = validation;
    Snapshot& input =
        begin(spirv::read(module, std::nullopt), [later, version = module.words()[1]](const std::string& text) {
            if (std::optional<spirv::Words> words = unpackStage(text))
                return spirv::read(spirv::Module(std::move(*words)), *later);
            return spirv::read(spirv::Module(spirv::assemble(text, version), text), *later);
        });
    if (purpose == Job::Purpose::Watch && module.ops().size() > kFewestToPreview && info.passes == "none" &&
        !request.conversion.wanted()) {
        send(info);
        stages_->preview();
    }
    if (first) {
        spirv::addValidation(input, module, *first);
        spirv::ValidationOptions& options = later->emplace(*first);
        options.beforeLegalisation = false; // Those are judged by whether a complaint lasts to the end.
        options.codeIsLegal = std::ranges::none_of(input.defects, &Defect::isValidators);
    }
    if (input.validated)
        info.validator = {"SPIRV-Tools", spirv::toolsVersion(), {}};
    return input;
}

Snapshot& Run::begin(Snapshot input, StageReader::Parser parser) {
    // The paths of a compile lead from the working folder, and those in a module at best from the module's.
    const std::string base = info.kind == RunInfo::InputKind::Source ? "." : folderOf(info.input);
    const Channel watched = [this](const Message& message) {
        const auto* stage = request.conversion.wanted() ? std::get_if<StageMessage>(&message) : nullptr;
        if (stage == nullptr || conversionInput.observe(*stage))
            channel_(message);
    };
    stages_ = std::make_unique<StageReader>(
        watched, SourceLocator(workingFolder_, base, request.sourceFolders, mirrorRoot()), std::move(parser));
    Snapshot& snapshot = stages_->setInput(std::move(input));
    info.target = snapshot.provenance.target;
    if (!info.compiler.ran())
        chooseEntryPoint(snapshot, request.entry, info);
    return snapshot;
}

void Run::optimise(const spirv::Words& words) {
    std::vector<std::string> arguments = optimiserFlags(info.passes);
    if (arguments.empty())
        return;
    // One among the passes comes later, and so wins.
    if (const std::optional<TargetEnvironment> environment = TargetEnvironment::parse(request.targetEnvironment))
        arguments.insert(arguments.begin(), "--target-env=" + environment->forSpirvTools());
    const std::string input = scratchPath("input.spv");
    writeScratchFile(input, spirv::bytesOf(purpose == Job::Purpose::Strip ? withoutDebugInfo(words) : words));
    const std::string program = spirvOpt_.empty() ? folderOf(workerPath()) + "/passlens-optimiser" : spirvOpt_;
    info.optimiser = spirvOpt_.empty() ? Tool{"SPIRV-Tools", spirv::toolsVersion(), {}}
                                       : Tool{"spirv-opt", versionOfSpirvOpt(program, request.limits), program};
    if (!spirvOpt_.empty() && !contains(spirv::bytesOf(words), "SPV_EXT_fragment_shader_interlock") &&
        std::erase(arguments, kInterlockPlacementFlag) > 0)
        remark("spirv-opt has no flag for dedupe-interlock-invocation. It changes only shaders with interlocks, and "
               "was left out.");
    if (!spirvOpt_.empty())
        arguments.emplace_back("--skip-validation");
    else if (spirv::toolsAreOutdated())
        remark(concat(
            "SPIRV-Tools ", spirv::toolsVersion(),
            " has faults that were fixed long ago. Before you report one, try a newer optimiser with --spirv-opt."));
    if (purpose != Job::Purpose::Finish)
        arguments.emplace_back("--print-all");
    const std::string output = scratchPath("output.spv");
    arguments.insert(arguments.end(), {input, "-o", output});
    if (purpose == Job::Purpose::Finish) {
        const Outcome outcome = runProgram(program, arguments, request.limits);
        if (!outcome.succeeded() || !isFile(output))
            throw rejection(info, outcome, outcome.output);
        stages_->addRead({Stage::Kind::Pass, info.passes, true,
                          spirv::read(spirv::Module(spirv::wordsFromBytes(readBytes(output))), std::nullopt)});
        return;
    }
    const Ending ending = follow(program, arguments);
    const Outcome::Kind kind = ending.outcome.kind;
    if (!ending.printedStages &&
        (ending.outcome.succeeded() || kind == Outcome::Kind::Failed || kind == Outcome::Kind::NotStarted))
        throw rejection(info, ending.outcome, ending.lastWords);
    conclude(ending);
}

Run::Ending Run::follow(const std::string& program, const std::vector<std::string>& arguments) {
    send(info);
    bool progressed = false;
    spirv::PrintAllStream stream([&](const std::string& pass, std::string text) {
        // DXC's front-end output, which is stage 0, has been through this pass already.
        constexpr std::string_view kUpgrade = "upgrade-memory-model";
        if (program != info.compiler.path || (pass != kUpgrade && stream.nextPass() != kUpgrade))
            stages_->addPrinted(pass, std::move(text));
        progressed = true;
    });
    const Outcome outcome = runProgram(program, arguments, request.limits, [&](std::string_view chunk) {
        stream.feed(chunk);
        return std::exchange(progressed, false);
    });
    stream.finish();
    send(LogText{stream.messages()});
    return {outcome, stream.sawHeading(), stream.unfinishedPass(),
            std::string(trimmed(stream.messagesSinceLastModule()))};
}

void Run::addFailure(const std::string& pass, const Outcome& outcome, const std::string& lastWords) {
    using enum Outcome::Kind;
    if (outcome.kind == Killed) {
        info.shortfall = {Shortfall::Kind::RunEndedEarly, concat(info.optimiser.name, ' ', outcome.description)};
        return;
    }
    if (outcome.kind == OutOfTime || outcome.kind == OutOfMemory)
        info.shortfall = {Shortfall::Kind::PassHitLimit,
                          concat(pass.empty() ? info.optimiser.name : pass, ' ', outcome.description)};
    stages_->addFailure(pass, outcome.description, lastWords);
}

void Run::conclude(const Ending& ending) {
    if (!ending.outcome.succeeded())
        addFailure(ending.unfinishedPass, ending.outcome, ending.lastWords);
    else if (!ending.unfinishedPass.empty())
        stages_->addFailure(ending.unfinishedPass, "ended without printing its result", ending.lastWords);
}

void Run::finish() {
    send(info);
    if (stages_ == nullptr)
        return;
    stages_->release();
    stages_->finish();
    if (request.conversion.wanted())
        runConversion(*this, conversionInput);
}

} // namespace passlens
