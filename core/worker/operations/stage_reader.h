// Reads the stages of a pipeline on a thread of its own, so that the optimiser never waits for it.
#pragma once

#include "core/inputs/modules/source_locator.h"
#include "core/worker/operations/channel.h"

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

namespace passlens {

class StageReader {
public:
    /// A module that is beyond the parser, through no known fault of the pass that made it.
    class Unsupported : public FormatError {
    public:
        using FormatError::FormatError;
    };
    /// Reads a printed module. It may throw a `FormatError`, which is then blamed on the pass, or `Unsupported`.
    using Parser = std::function<Snapshot(const std::string& text)>;

    StageReader(Channel channel, SourceLocator locator, Parser parser);
    ~StageReader() { finish(); }
    StageReader(const StageReader&) = delete;
    StageReader& operator=(const StageReader&) = delete;

    /// Stage 0 is held back until `release` or the first later stage, so that a refusal can still come first.
    Snapshot& setInput(Snapshot snapshot);
    /// Sends stage 0 as it is so far, to be looked at.
    void preview();
    void release();
    /// An empty `pass` is a load and save.
    void addPrinted(const std::string& pass, std::string text);
    /// For a stage that the caller has read. Printed ones must have been sent, by `finish`.
    void addRead(StageMessage message);
    void addFailure(const std::string& pass, std::string failure, std::string output);
    /// Waits until everything has been sent.
    void finish();
    /// After `finish`: the pass whose output was `Unsupported`, from which on printed stages were left out.
    [[nodiscard]] const std::string& firstSkipped() const { return firstSkipped_; }

private:
    struct Pending {
        StageMessage message;
        std::shared_ptr<const std::string> text; ///< Null if there is nothing new to read.
    };

    void enqueue(Pending pending);
    void work();

    Channel channel_;
    SourceLocator locator_;
    Parser parser_;
    std::optional<StageMessage> input_;
    std::shared_ptr<const std::string> lastText_;

    std::mutex mutex_;
    std::condition_variable changed_;
    std::deque<Pending> queue_;
    std::size_t queuedBytes_ = 0;
    bool closed_ = false;
    bool failed_ = false;
    std::string firstSkipped_;
    std::thread thread_;
};

} // namespace passlens
