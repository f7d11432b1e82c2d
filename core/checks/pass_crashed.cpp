// The pass crashed, failed or ran out of time or memory.
#include "core/checks/observe.h"

namespace passlens {

Observations checkPassCrashed(const CheckInput& input) {
    Observation observation = observeAt(input.now.snapshot, {}, Severity::Error);
    observation.finding.message = concat(input.stage.pass, ' ', input.stage.failure);
    observation.finding.consequence = "The compiler gives no module at all. The stages before this one are kept; the "
                                      "last of them is what the pass was given.";
    observation.finding.detail = input.stage.failureOutput;
    return {observation};
}

} // namespace passlens
