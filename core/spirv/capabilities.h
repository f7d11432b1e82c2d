// Finds the capabilities that a module needs only because of its debug info.
#pragma once

#include "core/spirv/module.h"

namespace passlens::spirv {

/// One defect for each debug instruction that needs such a capability.
std::vector<Defect> findDebugOnlyCapabilities(const Module& module);

} // namespace passlens::spirv
