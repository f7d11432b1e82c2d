// What a long command needs of its terminal: an interrupt that ends it tidily, and a line of progress.
#pragma once

#include "core/model/basics.h"

#include <chrono>
#include <thread>

namespace passlens {

/// While it lives, the first Ctrl+C or SIGTERM asks for a stop, and a second ends the program.
class Interrupt {
public:
    Interrupt();
    [[nodiscard]] std::stop_token token() const { return source_.get_token(); }

private:
    std::stop_source source_;
    std::jthread watcher_;
};

/// On standard error, and only if that is a terminal.
class ProgressLine {
public:
    ProgressLine() = default;
    ~ProgressLine() { show({}); }
    ProgressLine(const ProgressLine&) = delete;
    ProgressLine& operator=(const ProgressLine&) = delete;

    /// Empty clears it, so that something else can be printed.
    void show(const std::string& text);
    /// "12 of 500, about 3 min left"
    void show(Index done, Index total);

private:
    std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
    bool isShown_ = false;
};

} // namespace passlens
