// The checks that run a stage, or run the pipeline again.
#pragma once

#include "core/driver/runnables.h"

namespace passlens::deep {

/// Blocks. Adds their findings, remarks and `runs` to the trace. `request` is the one that gave it.
void runDeepChecks(Inspection& inspection, const Request& request, const stepper::Inputs& inputs,
                   const std::stop_token& stop = {});
/// `wrong-value` and `debugger-mismatch` alone, which need no pipeline.
void checkByRunning(Inspection& inspection, const Limits& limits, const stepper::Inputs& inputs,
                    const std::stop_token& stop = {});

} // namespace passlens::deep
