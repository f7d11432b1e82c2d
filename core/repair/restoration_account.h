// Says in words what has come back of a variable, and what has not.
#pragma once

#include "core/repair/wanted_locations.h"

namespace passlens::convert {

/// For all instances of one variable.
void accountFor(const Snapshot& earlier, const StageAnalysis& later, std::span<const WantedInstance> instances,
                const Sources& sources, Edits& edits);

} // namespace passlens::convert
