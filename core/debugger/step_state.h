// What a debugger shows at one point of a run: its frames, and their variables.
#pragma once

#include "core/debugger/watched_run.h"

#include <functional>

namespace passlens::stepper {

struct VariableState {
    std::string name; ///< One that another hides has its line added: "value@27".
    Index type = kNone;
    std::vector<DisplayedValue> scalars;
};

struct FrameState {
    StackFrame frame;
    std::vector<VariableState> variables;
};

struct StepState {
    std::vector<FrameState> frames; ///< From the innermost out.
    std::vector<VariableState> globals;
};

/// Calls `visit` with "hit.normal.x" and what is shown for it.
void forEachScalar(const Types& types, const VariableState& variable,
                   const std::function<void(const std::string&, const DisplayedValue&)>& visit);

/// Just before its next instruction.
StepState stateOf(WatchedRun& run);

} // namespace passlens::stepper
