// Where a modelled debugger shows something other than what the debug info says.
#pragma once

#include "core/debugger/watched_run.h"

#include <functional>

namespace passlens {

struct Misreading {
    Index instance = kNone;
    Index scalar = 0;
    Index path = kNone;
    stepper::DisplayedValue shown; ///< A number or an error.
    stepper::DisplayedValue right;
    std::string reason;
};

/// `visit` is given the run too, just before the instruction at which the debugger has stopped.
void forEachMisreading(const stepper::Runnable& runnable, const stepper::Inputs& inputs, stepper::Debugger debugger,
                       const std::function<void(const Misreading&, stepper::WatchedRun&)>& visit);

} // namespace passlens
