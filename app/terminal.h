// A line of progress for a long command.
#pragma once

#include "core/model/basics.h"

#include <chrono>

namespace passlens {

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
