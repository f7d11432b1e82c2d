// The operations that take operands from the other lanes of a wave.
#pragma once

#include "core/exec/invocation.h"

namespace passlens::stepper {

/// `lanes` has one entry for each lane of the wave, which is null if that lane is not active. Returns their results.
std::vector<Cell> performAcrossLanes(const Operation& operation, std::span<Invocation* const> lanes);

} // namespace passlens::stepper
