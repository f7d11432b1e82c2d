#include "core/worker/context/stage_reader.h"

#include "core/formats/spirv/assembly_text.h"
#include "core/formats/spirv/print_all_stream.h"
#include "core/formats/spirv/tools.h"
#include "core/worker/optimiser/packed_stage.h"

namespace passlens {
namespace {

/// Past this, the optimiser is made to wait.
constexpr std::size_t kMostQueuedBytes = std::size_t{6} << 20U;

} // namespace

StageReader::StageReader(const WorkerContext& context, Parser parser)
    : context_(context), parser_(std::move(parser)), thread_([this] { work(); }) {}

StageReader::StageReader(const WorkerContext& context, const Module& input)
    : StageReader(context, [&context, validation = input.validation,
                            version = spirv::wordsFromBytes(input.binary)[1]](const std::string& text) mutable {
          validation.beforeLegalisation = false; // Those are judged by whether a complaint lasts to the end.
          if (std::optional<spirv::Words> words = unpackStage(text))
              return context.read(spirv::Module(std::move(*words)), validation);
          return context.read(spirv::Module(spirv::assemble(text, version), text), validation);
      }) {}

void StageReader::addPrinted(const std::string& pass, std::string text) {
    if (!lastText_)
        context_.send(PassesStarted{});
    Pending pending{
        {pass.empty() ? Stage::Kind::Reload : Stage::Kind::Pass, pass.empty() ? std::string(kReloadPass) : pass}};
    if (!lastText_ || (text != kUnchangedStage && !spirv::equalApartFromMarkerIds(*lastText_, text)))
        pending.text = lastText_ = std::make_shared<const std::string>(std::move(text));
    if (!pending.text && pass.empty())
        return;
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return queuedBytes_ < kMostQueuedBytes; });
    queuedBytes_ += pending.text ? pending.text->size() : 0;
    queue_.push_back(std::move(pending));
    changed_.notify_all();
}

PassesEnded StageReader::follow(const std::string& program, const std::vector<std::string>& arguments,
                                std::string_view ignored) {
    bool progressed = false;
    spirv::PrintAllStream stream([&](const std::string& pass, std::string text) {
        if (ignored.empty() || (pass != ignored && stream.nextPass() != ignored))
            addPrinted(pass, std::move(text));
        progressed = true;
    });
    Outcome outcome = runProgram(program, arguments, context_.options.limits, [&](std::string_view chunk) {
        stream.feed(chunk);
        return std::exchange(progressed, false);
    });
    stream.finish();
    context_.send(LogText{stream.messages()});
    outcome.output = trimmed(stream.messagesSinceLastModule());
    return {outcome, stream.sawHeading(), stream.unfinishedPass()};
}

void StageReader::work() {
    while (true) {
        std::unique_lock lock(mutex_);
        changed_.wait(lock, [this] { return closed_ || !queue_.empty(); });
        if (queue_.empty())
            return;
        auto [stage, text] = std::move(queue_.front());
        queue_.pop_front();
        queuedBytes_ -= text ? text->size() : 0;
        changed_.notify_all();
        lock.unlock();
        if (failed_ || !firstSkipped_.empty())
            continue; // What comes after a gap could be blamed on the wrong pass.
        std::optional<Snapshot> snapshot;
        try {
            if (text) {
                context_.startReading("the output of " + stage.pass);
                snapshot = parser_(*text);
            }
        } catch (const Unsupported&) {
            firstSkipped_ = stage.pass;
            continue;
        } catch (const FormatError& error) {
            stage = {Stage::Kind::Failed, stage.pass, {}, "gave a module that cannot be read", error.what()};
            failed_ = true;
        }
        context_.send(NewStage{std::move(stage), std::move(snapshot)});
    }
}

void StageReader::finish() {
    {
        const std::scoped_lock lock(mutex_);
        closed_ = true;
    }
    changed_.notify_all();
    if (thread_.joinable())
        thread_.join();
}

} // namespace passlens
