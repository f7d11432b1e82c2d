// Splits what `spirv-opt --print-all` and `dxc -fspv-print-all` write into modules, as it arrives.
#pragma once

#include "core/model/basics.h"

#include <functional>

namespace passlens::spirv {

class PrintAllStream {
public:
    /// `pass` made `text`. It is empty for the first module of an optimiser run, which no pass has touched.
    using ModuleHandler = std::function<void(const std::string& pass, std::string text)>;

    explicit PrintAllStream(ModuleHandler handler) : handler_(std::move(handler)) {}

    void feed(std::string_view chunk);
    /// Call at the end of the stream. A module that was cut short is dropped.
    void finish();

    [[nodiscard]] bool sawHeading() const { return sawHeading_; }
    /// The pass whose result has not arrived whole; empty between runs.
    [[nodiscard]] const std::string& unfinishedPass() const { return unfinishedPass_; }
    /// For the handler: the pass that runs next on the module that it is given.
    [[nodiscard]] const std::string& nextPass() const { return nextPass_; }
    [[nodiscard]] bool endedInsideModule() const { return inModule_; }
    /// Everything that was not a module: the tool's warnings and errors.
    [[nodiscard]] const std::string& messages() const { return messages_; }
    [[nodiscard]] std::string_view messagesSinceLastModule() const {
        return std::string_view(messages_).substr(messagesAtLastModule_);
    }

    static bool looksLikeLog(std::string_view text);

private:
    void readLineBetweenModules(std::string_view line);
    void deliver(std::string_view text);

    ModuleHandler handler_;
    std::string buffer_;
    std::size_t scanned_ = 0;
    bool inModule_ = false;
    bool sawHeading_ = false;
    std::string unfinishedPass_;
    std::string nextPass_;
    Index functions_ = 0;
    Index functionsInLastModule_ = 0;
    std::string messages_;
    std::size_t messagesAtLastModule_ = 0;
};

} // namespace passlens::spirv
