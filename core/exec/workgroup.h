// Runs all invocations of a launch to their ends, in a fixed order, and keeps what each of one wave got from the
// others.
//
// Waves take turns from one barrier to the next. Within a wave, each lane runs until it needs the others, and those
// that have come least far then run that instruction together (see convergence.h). An atomic counts as such an
// instruction, so that its order does not change when a pass removes a wave operation. If there is a data race,
// everything is run a second time, with the accesses that are in one marked.
#pragma once

#include "core/exec/invocation.h"

namespace passlens::stepper {

struct GroupRun {
    static constexpr std::uint32_t kMostInvocations = 4096;
    static constexpr std::int64_t kMostSteps = 40'000'000;

    /// By invocation: what it read from common memory and from other lanes, in order. Only the chosen one's wave.
    std::map<std::uint32_t, std::vector<Cell>> received;
    /// Why some have less than they need.
    Ending shortfall;
    std::int64_t steps = 0;
    /// Of what every atomic found, which differs if a pass has changed their order.
    Hash atomics = 0;
    /// By instruction: the first invocation that ran it, or kNone.
    std::vector<Index> firstToRun;
};

/// Whether anything that an invocation does can depend on another.
bool needsNeighbours(const Executable& executable, const Inputs& inputs);
/// With `written`, that gets what all invocations left in buffers and images.
GroupRun runTogether(const Executable& executable, const Inputs& inputs, const Launch& launch, std::uint32_t jitter = 0,
                     Outputs* written = nullptr);

} // namespace passlens::stepper
