// How a run ends.
#pragma once

#include "core/model/basics.h"

namespace passlens::stepper {

/// The number of instructions that have run.
using Time = std::int32_t;

/// Of one invocation.
inline constexpr Time kMostSteps = 2'000'000;

struct Ending {
    enum class Kind : std::uint8_t { Running, Returned, Discarded, Unsupported, OutOfBounds, Undefined, StepLimit };
    Kind kind = Kind::Running;
    std::string detail;
    Index instruction = kNone;

    [[nodiscard]] bool isComplete() const { return kind == Kind::Returned || kind == Kind::Discarded; }
};

/// "returned", "out-of-bounds"
std::string_view nameOf(Ending::Kind kind);
/// "the interpreter does not support OpenCL kernels"
std::string describe(const Ending& ending);

} // namespace passlens::stepper
