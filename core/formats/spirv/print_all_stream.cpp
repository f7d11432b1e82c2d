#include "core/formats/spirv/print_all_stream.h"

#include "core/formats/spirv/assembly_text.h"

namespace passlens::spirv {
namespace {

constexpr std::string_view kBeforePass = "; IR before pass ";
constexpr std::string_view kAfterLastPass = "; IR after last pass";
constexpr std::string_view kNotPrinted = "Disassembly failed before pass ";
constexpr std::size_t kMostMessageBytes = std::size_t{1} << 20U;

bool isHeading(std::string_view line) {
    return line.starts_with(kBeforePass) || line.starts_with(kAfterLastPass);
}

} // namespace

bool PrintAllStream::looksLikeLog(std::string_view text) {
    // PowerShell puts the program's name before the first line that it redirects from standard error.
    const std::size_t heading = std::min(text.find(kBeforePass), text.find(kAfterLastPass));
    const std::size_t instruction = text.find("OpCapability");
    if (heading == std::string_view::npos || instruction < heading)
        return false;
    return heading == 0 || instruction != std::string_view::npos;
}

void PrintAllStream::feed(std::string_view chunk) {
    buffer_ += chunk;
    std::size_t moduleStart = 0;
    while (true) {
        const std::size_t end = inModule_ ? endOfLine(buffer_, scanned_) : buffer_.find('\n', scanned_);
        if (end == std::string::npos)
            break;
        const std::string_view line = trimmed(std::string_view(buffer_).substr(scanned_, end - scanned_));
        if (inModule_ && functions_ == 0 && scanned_ == moduleStart && !line.starts_with("Op") && !isHeading(line)) {
            moduleStart = end + 1; // Something else wrote between the heading and its module.
        } else if (inModule_ && (line.empty() || isHeading(line))) {
            deliver(std::string_view(buffer_).substr(moduleStart, scanned_ - moduleStart));
        } else if (inModule_ && line == "OpFunctionEnd") {
            ++functions_;
        }
        scanned_ = end + 1;
        if (!inModule_) {
            readLineBetweenModules(line);
            moduleStart = scanned_;
        }
    }
    buffer_.erase(0, moduleStart);
    scanned_ -= moduleStart;
}

void PrintAllStream::readLineBetweenModules(std::string_view line) {
    const std::size_t before = line.find(kBeforePass);
    if (before != std::string_view::npos || contains(line, kAfterLastPass)) {
        nextPass_ = before == std::string_view::npos ? "" : trimmed(line.substr(before + kBeforePass.size()));
        inModule_ = sawHeading_ = true;
        functions_ = 0;
    } else if (!line.empty() && messages_.size() < kMostMessageBytes) {
        messages_.append(line).push_back('\n');
        // One module was left out, so the next is the work of two passes and neither may be blamed alone.
        if (const std::size_t failed = line.find(kNotPrinted); failed != std::string_view::npos)
            unfinishedPass_ += concat(unfinishedPass_.empty() ? "" : " or ", line.substr(failed + kNotPrinted.size()));
    }
}

void PrintAllStream::deliver(std::string_view text) {
    inModule_ = false;
    functionsInLastModule_ = functions_;
    messagesAtLastModule_ = messages_.size();
    handler_(unfinishedPass_, std::string(text));
    unfinishedPass_ = nextPass_;
}

void PrintAllStream::finish() {
    if (buffer_.size() > scanned_)
        feed("\n");
    // Editors trim the blank line that closes a module. A cut between two functions looks the same, but for their
    // number.
    if (inModule_ && trimmed(buffer_).ends_with("OpFunctionEnd") && functions_ >= functionsInLastModule_ &&
        (functionsInLastModule_ > 0 || nextPass_.empty()))
        deliver(buffer_);
}

} // namespace passlens::spirv
