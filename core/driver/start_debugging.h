// From a trace to a debugger's session on its stages, for the window and for `stageIndex`.
#pragma once

#include "core/debugger/debug_session.h"
#include "core/driver/runnables.h"

namespace passlens {

struct DebugRequest {
    std::array<Index, 2> stageIndices{kNone, kNone}; ///< Before, which may be kNone, and After.
    stepper::Inputs inputs;
    stepper::Debugger debugger = stepper::Debugger::Exact;
    bool choosesSeed = false;      ///< The first with which After returns, in place of that of `inputs`.
    bool addsExactReading = false; ///< To show beside another debugger's.
    Limits limits;
    Request origin; ///< What was inspected. A capture gives its inputs, unless `inputs` have been placed already.
};

/// Blocks until each side has run to its end. For the installed RenderDoc, each has a recording, or says why not.
std::unique_ptr<stepper::DebugSession> startDebugging(const Inspection& inspection, DebugRequest request,
                                                      const std::stop_token& stop = {});

} // namespace passlens
