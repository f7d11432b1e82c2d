// Runs a compiler or optimiser under the limits of time and memory.
#pragma once

#include "core/model/request.h"

#include <functional>

namespace passlens {

struct Outcome {
    enum class Kind : std::uint8_t { Succeeded, Failed, Crashed, Killed, OutOfTime, OutOfMemory, NotStarted };
    Kind kind = Kind::Succeeded;
    std::string description; ///< "crashed (Segmentation fault)"
    std::string output;      ///< Standard output and standard error, unless a listener took them.

    [[nodiscard]] bool succeeded() const { return kind == Kind::Succeeded; }
};

/// Is given output as it arrives. Returns whether that finished a step, which restarts the clock.
using OutputListener = std::function<bool(std::string_view)>;

Outcome runProgram(const std::string& program, const std::vector<std::string>& arguments, const Limits& limits,
                   const OutputListener& listener = {});

} // namespace passlens
