#include "core/checks/running/stage_runs.h"

namespace passlens {

Observation observeAtStop(const StageAnalysis& stage, Index instance, Index path, Index instruction,
                          Reproduction reproduction, const std::vector<stepper::NamedNumber>& inputs) {
    constexpr std::size_t kMostInputs = 64;
    const Snapshot& snapshot = stage.snapshot;
    const Index variable = stage.variables.instances[instance].variable;
    const Position& at = snapshot.instructions[instruction].location.at;
    Observation observation = observeAt(snapshot, {at.file, at.line}, Severity::Warning);
    observation.identity = hashOf(reproduction.debugger, stage.keys.variable(variable), stage.keys.line(at));
    observation.group = hashOf(reproduction.debugger, stage.keys.variable(variable));
    Finding& finding = observation.finding;
    finding.variable = snapshot.variables[variable].name;
    finding.function = snapshot.functionNameOf(snapshot.variables[variable].scope);
    finding.inlinedAt = stage.inlinedAt(stage.variables.instances[instance].frame);
    finding.instruction = instruction;
    finding.variableId = idOf(stage, instance, path);
    for (std::size_t next = 0; next < std::min(inputs.size(), kMostInputs); ++next)
        reproduction.inputs.emplace_back(inputs[next].name, inputs[next].number.text());
    finding.reproduction = std::move(reproduction);
    return observation;
}

std::string quotedScalar(const StageAnalysis& stage, Index instance, std::size_t scalar) {
    const Variable& variable = stage.snapshot.variables[stage.variables.instances[instance].variable];
    return quote(variable.name +
                 pieceSuffix(stage.snapshot.types, variable.type, {static_cast<std::int64_t>(scalar), 1}));
}

} // namespace passlens
