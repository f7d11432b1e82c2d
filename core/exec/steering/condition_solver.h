// Looks for inputs with which a branch goes the other way.
#pragma once

#include "core/exec/steering/condition_trace.h"

namespace passlens::stepper {

/// The inputs to change, so that the condition at this position flips and, if they can, the earlier ones do not. Empty
/// if none were found. `work` goes up by the number of operations that were evaluated.
std::vector<NamedNumber> flipCondition(const ConditionTrace& trace, std::size_t condition, std::int64_t& work);

} // namespace passlens::stepper
