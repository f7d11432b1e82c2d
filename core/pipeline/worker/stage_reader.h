// Reads the stages of a pipeline on a thread of its own, so that the optimiser never waits for it.
#pragma once

#include "core/pipeline/worker/channel.h"
#include "core/pipeline/worker/source_tree.h"
#include "core/spirv/validation.h"

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

namespace passlens {

class StageReader {
public:
    StageReader(Channel channel, SourceLocator locator, std::optional<spirv::ValidationOptions> validation);
    ~StageReader() { finish(); }
    StageReader(const StageReader&) = delete;
    StageReader& operator=(const StageReader&) = delete;

    /// Reads stage 0 at once, on the caller's thread. It is sent by `release`, or ahead of the first later stage.
    const Snapshot& readInput(const spirv::Module& module);
    void release();
    /// An empty `pass` is a load and save.
    void addPrinted(const std::string& pass, std::string text);
    void addFailure(const std::string& pass, std::string failure, std::string output);
    /// Waits until everything has been sent.
    void finish();

private:
    struct Pending {
        StageMessage message;
        std::shared_ptr<const std::string> text; ///< Null if there is nothing new to read.
    };

    Snapshot read(const spirv::Module& module);
    void enqueue(Pending pending);
    void work();

    Channel channel_;
    SourceLocator locator_;
    std::optional<spirv::ValidationOptions> validation_;
    std::uint32_t version_ = 0;
    std::optional<StageMessage> input_;
    std::shared_ptr<const std::string> lastText_;

    std::mutex mutex_;
    std::condition_variable changed_;
    std::deque<Pending> queue_;
    std::size_t queuedBytes_ = 0;
    bool closed_ = false;
    std::thread thread_;
};

} // namespace passlens
