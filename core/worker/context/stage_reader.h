// Reads the stages of a pipeline on a thread of its own, so that the optimiser never waits for it.
#pragma once

#include "core/worker/context/context.h"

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

    StageReader(const WorkerContext& context, Parser parser);
    /// For the SPIR-V that passes make of `input`.
    StageReader(const WorkerContext& context, const Module& input);
    ~StageReader() { finish(); }
    StageReader(const StageReader&) = delete;
    StageReader& operator=(const StageReader&) = delete;

    /// An empty `pass` is a load and save.
    void addPrinted(const std::string& pass, std::string text);
    /// Runs a program that prints its stages as `spirv-opt --print-all` does, less the passes named `ignored`.
    PassesEnded follow(const std::string& program, const std::vector<std::string>& arguments,
                       std::string_view ignored = {});
    /// Waits until everything has been sent.
    void finish();
    /// After `finish`: the pass whose output was `Unsupported`, from which on printed stages were left out.
    [[nodiscard]] const std::string& firstSkipped() const { return firstSkipped_; }

private:
    struct Pending {
        Stage stage;
        std::shared_ptr<const std::string> text; ///< Null if there is nothing new to read.
    };

    void work();

    const WorkerContext& context_;
    Parser parser_;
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
