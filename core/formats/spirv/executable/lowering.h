// SPIR-V into an `Executable`.
#pragma once

#include "core/model/executable.h"
#include "core/model/snapshot.h"

namespace passlens::stepper {

/// It starts at the entry point of that name, or at the first if there is none.
Executable lowerSpirv(const Snapshot& snapshot, std::string_view entry = {});

} // namespace passlens::stepper
