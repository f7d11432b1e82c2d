// The ids of a compute invocation, which must agree with each other and with the size of its workgroup.
#pragma once

#include "core/exec/inputs.h"

namespace passlens::stepper {

/// Stands in for a semantic, since HLSL has no such system value.
inline constexpr std::string_view kNumWorkgroups = "NUMWORKGROUPS";

/// Sets every id that the user has not, from those that are set and otherwise from the seed. Unless it is set, the
/// number of workgroups is the least that has this invocation.
void completeInvocationIds(Inputs& inputs, const Executable& executable, const std::array<std::uint32_t, 3>& groupSize);

} // namespace passlens::stepper
