// Looks for inputs with which a branch goes the other way.
#pragma once

#include "core/exec/steering/condition_trace.h"

namespace passlens::stepper {

/// The inputs to change, so that the condition at this position flips and, if they can, the earlier ones do not. Empty
/// if none were found. `fixed` inputs stay. `work` goes up by the number of operations that were evaluated.
std::vector<NamedNumber> flipCondition(const ConditionTrace& trace, std::size_t condition,
                                       std::span<const std::string> fixed, std::int64_t& work);

/// Other values, by `salt`, for the whole numbers that the condition depends on: for an index into a table.
std::vector<NamedNumber> varyCondition(const ConditionTrace& trace, std::size_t condition, Hash salt);

} // namespace passlens::stepper
