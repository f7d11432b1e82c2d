// SPIR-V into an `Executable`.
#pragma once

#include "core/model/executable.h"
#include "core/model/snapshot.h"

namespace passlens::stepper {

/// From the snapshot's binary, with no third-party code, so it is safe outside the worker.
Executable lowerSpirv(const Snapshot& snapshot);

} // namespace passlens::stepper
