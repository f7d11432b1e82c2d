// Two different variables share name, scope and inline instance.
#include "core/checks/observe.h"

#include <map>

namespace passlens {

Observations checkTwinVariables(const CheckInput& input) {
    const StageAnalysis& stage = input.now;
    const Snapshot& snapshot = stage.snapshot;
    Observations found;
    for (const std::vector<Index>& instances : stage.variables.ofFrame) {
        std::map<std::pair<Index, std::string_view>, Index> seen;
        for (const Index index : instances) {
            const Instance& instance = stage.variables.instances[index];
            const Variable& variable = snapshot.variables[instance.variable];
            if (instance.records.empty() || variable.name.empty() || variable.generated)
                continue;
            const Index twin = seen.try_emplace({variable.scope, variable.name}, instance.variable).first->second;
            if (stage.keys.variable(twin) == stage.keys.variable(instance.variable))
                continue; // Itself, or a copy of the same declaration.
            const std::uint32_t otherLine = snapshot.variables[twin].declared.line;
            Observation& observation = found.emplace_back(observeVariable(
                snapshot, variable.declared.line >= otherLine ? instance.variable : twin, Severity::Warning));
            observation.identity = stage.keys.variable(twin) + stage.keys.variable(instance.variable);
            observation.finding.instruction = snapshot.records[instance.records.front()].instruction;
            observation.finding.variableId = stage.instanceId(index);
            observation.finding.message = concat("two variables named ", quote(variable.name), ", declared on lines ",
                                                 std::min(otherLine, variable.declared.line), " and ",
                                                 std::max(otherLine, variable.declared.line), ", share one scope of ",
                                                 quote(observation.finding.function));
            observation.finding.consequence =
                "A debugger will list the name twice, or show one variable's value for the other.";
        }
    }
    return found;
}

} // namespace passlens
