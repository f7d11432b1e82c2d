// A capability is needed only by types or constants that only debug instructions use.
#include "core/checks/observe.h"

namespace passlens {

Observations checkDebugOnlyCapability(const CheckInput& input) {
    Observations found;
    for (const Defect& defect : input.now.snapshot.defects) {
        if (defect.kind != Defect::Kind::DebugOnlyCapability)
            continue;
        Observation& observation = found.emplace_back(observeDefect(input.now, defect, Severity::Error));
        observation.identity = hashOf(observation.identity, defect.message);
        Finding& finding = observation.finding;
        finding.message = concat("the ", defect.message, " capability is needed only by debug info",
                                 finding.variable.empty() ? "" : ", for " + quote(finding.variable));
        finding.consequence =
            concat("The shader needs ", defect.message,
                   " only when built for debugging, so a device that runs the release build may refuse this one.");
    }
    return found;
}

} // namespace passlens
