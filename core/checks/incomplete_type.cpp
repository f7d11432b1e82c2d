// A pointer or variable has no type, as with `void*`.
#include "core/checks/observe.h"

#include <algorithm>

namespace passlens {

Observations checkIncompleteType(const CheckInput& input) {
    const Snapshot& snapshot = input.now.snapshot;
    constexpr std::string_view kConsequence =
        "A debugger cannot show what is there, and spirv-val before 2026.3 rejects DebugInfoNone as a type.";
    // Types come after the types inside them.
    std::vector<bool> incomplete;
    for (const Type& type : snapshot.types) {
        const auto inside = [&](Index inner) {
            return inner != kNone && inner < count(incomplete) && incomplete[inner];
        };
        incomplete.push_back(type.targetOmitted || inside(type.element) ||
                             std::ranges::any_of(type.members, inside, &Member::type));
    }
    Observations found;
    for (Index index = 0; index < count(snapshot.variables); ++index) {
        const Variable& variable = snapshot.variables[index];
        if (!variable.typeOmitted && (variable.type == kNone || !incomplete[variable.type]))
            continue;
        Observation& observation = found.emplace_back(observeVariable(snapshot, index, Severity::Note));
        observation.identity = input.now.keys.variable(index);
        observation.finding.message =
            concat(quote(variable.name), variable.typeOmitted ? " has no type" : " has a pointer with no target type");
        observation.finding.consequence = kConsequence;
    }
    if (found.empty() && std::ranges::any_of(snapshot.types, &Type::targetOmitted)) {
        Observation& observation = found.emplace_back(observeAt(snapshot, {}, Severity::Note));
        observation.finding.message = "a pointer has no target type";
        observation.finding.consequence = kConsequence;
    }
    return found;
}

} // namespace passlens
