#include "core/driver/start_debugging.h"

#include "core/debugger/seeds.h"

namespace passlens {

std::unique_ptr<stepper::DebugSession> startDebugging(const Inspection& inspection, DebugRequest request,
                                                      const std::stop_token& stop) {
    using stepper::Debuggee;
    using stepper::Debugger;
    const auto [before, after] = request.stageIndices;
    Runnables runnables(inspection, request.limits, stop);
    const stepper::Runnable runnable = runnables[after];
    if (request.choosesSeed)
        request.inputs.seed = chooseSeeds(runnable, request.inputs, 1).runs.front().seed;
    const bool addsExact = request.addsExactReading && request.debugger != Debugger::Exact;
    return std::make_unique<stepper::DebugSession>(
        before == kNone ? nullptr : std::make_unique<Debuggee>(runnables[before], request.inputs, request.debugger),
        std::make_unique<Debuggee>(runnable, request.inputs, request.debugger),
        addsExact ? std::make_unique<Debuggee>(runnable, request.inputs, Debugger::Exact) : nullptr);
}

} // namespace passlens
