#include "core/worker/operations/stage_reader.h"

#include "core/formats/spirv/assembly_text.h"
#include "core/worker/optimiser/packed_stage.h"

namespace passlens {
namespace {

/// Past this, the optimiser is made to wait.
constexpr std::size_t kMostQueuedBytes = std::size_t{6} << 20U;

} // namespace

StageReader::StageReader(Channel channel, SourceLocator locator, Parser parser)
    : channel_(std::move(channel)), locator_(std::move(locator)), parser_(std::move(parser)),
      thread_([this] { work(); }) {}

Snapshot& StageReader::setInput(Snapshot snapshot) {
    locator_.locate(snapshot);
    return input_.emplace(StageMessage{Stage::Kind::Input, std::string(kInputPass), true, std::move(snapshot)})
        .snapshot;
}

void StageReader::preview() {
    if (!input_)
        return;
    Message message = Preview{std::move(input_->snapshot)};
    channel_(message);
    input_->snapshot = std::move(std::get<Preview>(message).snapshot);
}

void StageReader::addRead(StageMessage message) {
    release();
    locator_.locate(message.snapshot);
    if (!failed_)
        channel_(std::move(message));
}

void StageReader::release() {
    if (input_)
        channel_(std::move(*input_));
    input_.reset();
}

void StageReader::addPrinted(const std::string& pass, std::string text) {
    Pending pending;
    pending.message.kind = pass.empty() ? Stage::Kind::Reload : Stage::Kind::Pass;
    pending.message.pass = pass.empty() ? kReloadPass : pass;
    if (!lastText_ || (text != kUnchangedStage && !spirv::equalApartFromMarkerIds(*lastText_, text)))
        pending.text = lastText_ = std::make_shared<const std::string>(std::move(text));
    if (pending.text || !pass.empty())
        enqueue(std::move(pending));
}

void StageReader::addFailure(const std::string& pass, std::string failure, std::string output) {
    finish();
    addRead({Stage::Kind::Failed,
             pass.empty() ? std::string(kReloadPass) : pass,
             false,
             {},
             std::move(failure),
             std::move(output)});
}

void StageReader::enqueue(Pending pending) {
    release();
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return queuedBytes_ < kMostQueuedBytes; });
    queuedBytes_ += pending.text ? pending.text->size() : 0;
    queue_.push_back(std::move(pending));
    changed_.notify_all();
}

void StageReader::work() {
    while (true) {
        std::unique_lock lock(mutex_);
        changed_.wait(lock, [this] { return closed_ || !queue_.empty(); });
        if (queue_.empty())
            return;
        auto [message, text] = std::move(queue_.front());
        queue_.pop_front();
        queuedBytes_ -= text ? text->size() : 0;
        changed_.notify_all();
        lock.unlock();
        if (failed_ || !firstSkipped_.empty())
            continue; // What comes after a gap could be blamed on the wrong pass.
        try {
            if (text) {
                channel_(reading("the output of " + message.pass));
                message.snapshot = parser_(*text);
                locator_.locate(message.snapshot);
                message.hasSnapshot = true;
            }
        } catch (const Unsupported&) {
            firstSkipped_ = message.pass;
            continue;
        } catch (const FormatError& error) {
            message.kind = Stage::Kind::Failed;
            message.failure = "gave a module that cannot be read";
            message.failureOutput = error.what();
            failed_ = true;
        }
        channel_(std::move(message));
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
