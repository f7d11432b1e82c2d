// Two runs of the pipeline give different debug info.
#include "core/checks/running/reruns.h"

namespace passlens {

Observations checkNondeterministic(const CheckInput& input) {
    const auto& [first, again, stripped] = *input.reruns;
    const auto differing =
        std::ranges::mismatch(first, again, {}, &StageDigest::debugInfo, &StageDigest::debugInfo).in1;
    if (differing == first.end())
        return {};
    Observation observation{.finding = {.severity = Severity::Error}, .since = differing->stageIndex};
    Finding& finding = observation.finding;
    finding.message = concat("two runs on the same input give different ",
                             first.back().code == again.back().code ? "debug info" : "code");
    finding.consequence = "A PDB or a capture from one build may not match the next, and a bug may come and go.";
    if (first.back().debugInfo == again.back().debugInfo)
        finding.healedAt = first.back().stageIndex;
    return {observation};
}

} // namespace passlens
