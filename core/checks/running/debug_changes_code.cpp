// With debug info stripped first, the same passes give different code.
#include "core/checks/running/reruns.h"

namespace passlens {
namespace {

using Census = std::map<std::string, Index>;

std::string describeDifference(Census with, Census without) {
    const auto totalOf = [](const Census& census) {
        Index total = 0;
        for (const auto& [opcode, number] : census)
            total += number;
        return total;
    };
    for (const char* label : {"OpLabel", "label"})
        if (with[label] != without[label])
            return concat(counted(with[label], "block"), " with debug info, ", without[label], " without");
    return totalOf(with) == totalOf(without)
               ? "other instructions with debug info than without"
               : concat(counted(totalOf(with), "instruction"), " with debug info, ", totalOf(without), " without");
}

} // namespace

Observations checkDebugChangesCode(const CheckInput& input) {
    const auto& [with, again, without] = *input.reruns;
    if (with.back().code == without.back().code)
        return {};
    // The pass after which the two never meet again. LLVM's passes are stages only if they change something.
    const bool inStep = with.size() == without.size();
    Index last = count(with) - 1;
    while (last > 0 && (inStep ? with[last].code != without[last].code
                               : std::ranges::count(without, with[last].code, &StageDigest::code) == 0))
        --last;
    Observation observation{.finding = {.severity = Severity::Error},
                            .since = with[std::min(last + 1, count(with) - 1)].stageIndex};
    Finding& finding = observation.finding;
    finding.mayBeOlder = !inStep;
    finding.message =
        "debug info changes the code, which ends with " + describeDifference(with.back().code, without.back().code);
    finding.consequence = "The shader that is debugged or profiled is not the shader that ships.";
    return {observation};
}

} // namespace passlens
