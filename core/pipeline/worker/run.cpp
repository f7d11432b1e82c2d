#include "core/pipeline/worker/run.h"

#include "core/pipeline/files.h"
#include "core/pipeline/optimiser/packed_stage.h"
#include "core/pipeline/toolchain.h"
#include "core/pipeline/worker/child_process.h"
#include "core/pipeline/worker/pass_list.h"
#include "core/pipeline/worker_client.h"
#include "core/spirv/dialects.h"
#include "core/spirv/print_all_stream.h"
#include "core/spirv/reader.h"
#include "core/spirv/tools.h"

#include <QRegularExpression>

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
Refusal rejection(const RunInfo& info, const Outcome& outcome, std::string_view messages) {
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

spirv::Words withoutDebugInfo(const spirv::Words& words) {
    const spirv::Module module(words);
    spirv::Draft draft(module);
    spirv::stripDebugInfo(draft, module);
    return std::move(draft).write();
}

} // namespace

Run::Run(Job job, Channel channel)
    : request(std::move(job.request)), purpose(job.purpose), channel_(std::move(channel)),
      scratchFolder_(std::move(job.scratchFolder)), validate_(job.validate),
      spirvOpt_(request.spirvOpt.empty() ? "" : namedProgram(request.spirvOpt)), workingFolder_(absolutePath(".")) {
    info.input = request.input;
}

const Snapshot& Run::begin(const spirv::Module& module, const spirv::ValidationOptions& validation) {
    send(Activity{"reading the input"});
    const std::optional<spirv::ValidationOptions> first = validate_ ? std::optional(validation) : std::nullopt;
    std::optional<spirv::ValidationOptions> later = first;
    if (later)
        later->beforeLegalisation = false; // Those are judged by whether a complaint lasts to the end.
    subject.validation = validation;
    Snapshot& input =
        begin(spirv::read(module, std::nullopt), [later, version = module.words()[1]](const std::string& text) {
            if (std::optional<spirv::Words> words = unpackStage(text))
                return spirv::read(spirv::Module(std::move(*words)), later);
            return spirv::read(spirv::Module(spirv::assemble(text, version), text), later);
        });
    if (purpose == Job::Purpose::Watch && module.ops().size() > kFewestToPreview && info.passes == "none" &&
        !request.conversion.wanted()) {
        send(info);
        stages_->preview();
    }
    if (first)
        spirv::addValidation(input, module, *first);
    if (input.validated)
        info.validator = {"SPIRV-Tools", spirv::toolsVersion(), {}};
    return input;
}

Snapshot& Run::begin(Snapshot input, StageReader::Parser parser) {
    // The paths of a compile lead from the working folder, and those in a module at best from the module's.
    const std::string base = info.kind == RunInfo::InputKind::Source ? "." : folderOf(info.input);
    const Channel watched = [this](const Message& message) {
        const auto* stage = request.conversion.wanted() ? std::get_if<StageMessage>(&message) : nullptr;
        if (stage == nullptr || subject.observe(*stage))
            channel_(message);
    };
    stages_ = std::make_unique<StageReader>(
        watched, SourceLocator(workingFolder_, base, request.sourceFolders, mirrorRoot()), std::move(parser));
    Snapshot& snapshot = stages_->setInput(std::move(input));
    info.target = snapshot.provenance.target;
    for (const SourceFile& file : snapshot.files)
        if (!file.diskPath.empty())
            info.dependencies.push_back(file.diskPath);
    return snapshot;
}

void Run::optimise(const spirv::Words& words) {
    std::vector<std::string> arguments = optimiserFlags(info.passes);
    if (arguments.empty())
        return;
    const std::string input = scratchPath("input.spv");
    writeFile(input, spirv::bytesOf(purpose == Job::Purpose::Strip ? withoutDebugInfo(words) : words));
    const std::string program = spirvOpt_.empty() ? folderOf(workerPath()) + "/passlens-optimiser" : spirvOpt_;
    info.optimiser = spirvOpt_.empty() ? Tool{"SPIRV-Tools", spirv::toolsVersion(), {}}
                                       : Tool{"spirv-opt", versionOfSpirvOpt(program, request.limits), program};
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

void Run::conclude(const Ending& ending) {
    if (!ending.outcome.succeeded())
        stages_->addFailure(ending.unfinishedPass, ending.outcome.description, ending.lastWords);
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
        runConversion(*this, subject);
}

} // namespace passlens
