#include "core/driver/start_debugging.h"

#include "core/capture/capture.h"
#include "core/capture/live_debugging.h"
#include "core/debugger/seeds.h"
#include "core/driver/run_inputs.h"
#include "core/support/files.h"

namespace passlens {

std::unique_ptr<stepper::DebugSession> startDebugging(const Inspection& inspection, DebugRequest request,
                                                      const std::stop_token& stop) {
    using stepper::Debuggee;
    using stepper::Debugger;
    const auto [before, after] = request.stageIndices;
    Runnables runnables(inspection, request.limits, stop);
    stepper::Runnable runnable = runnables[after];
    request.origin.checking.values = std::make_shared<const stepper::Inputs>(request.inputs);
    if (capture::isCapture(capture::pathOf(request.origin))) {
        std::vector<std::string> remarks;
        try {
            request.inputs = inputsFor(request.origin, runnables.first(after), remarks, stop);
        } catch (const UserError&) {
            request.inputs.path.clear(); // It was cancelled, or the capture has gone, so they stay seeded.
        }
    }
    if (request.choosesSeed)
        request.inputs.seed = chooseSeeds(runnable, request.inputs, 1).runs.front().seed;
    stepper::Runnable earlier = before == kNone ? stepper::Runnable{} : runnables[before];
    for (stepper::Runnable* const side : {&runnable, &earlier})
        if (request.debugger == Debugger::RenderDocLive && side->stage)
            side->recording = capture::recordInRenderDoc(request.origin, *side, request.inputs, stop);
    const bool addsExact = request.addsExactReading && request.debugger != Debugger::Exact;
    return std::make_unique<stepper::DebugSession>(
        before == kNone ? nullptr : std::make_unique<Debuggee>(earlier, request.inputs, request.debugger),
        std::make_unique<Debuggee>(runnable, request.inputs, request.debugger),
        addsExact ? std::make_unique<Debuggee>(runnable, request.inputs, Debugger::Exact) : nullptr);
}

} // namespace passlens
