// A run of one stage, step by step.
#pragma once

#include "core/debugger/debuggee.h"
#include "core/model/trace.h"

namespace passlens {

/// The inputs, then each step with the variables that have changed, then the outputs.
std::string textSteps(const Trace& trace, Index stageIndex, stepper::Debuggee& debuggee);
std::string jsonSteps(const Trace& trace, Index stageIndex, stepper::Debuggee& debuggee);

} // namespace passlens
