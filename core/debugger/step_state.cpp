#include "core/debugger/step_state.h"

#include <algorithm>
#include <ranges>

namespace passlens::stepper {
namespace {

void visitScalars(const Types& types, Index type, const std::string& name, std::span<const DisplayedValue> scalars,
                  const std::function<void(const std::string&, const DisplayedValue&)>& visit) {
    const std::int64_t parts = partCount(types, type);
    if (parts == 0)
        visit(name, scalars.front());
    for (std::int64_t at = 0; at < parts; ++at) {
        const Part part = partOf(types, type, at);
        if (part.range.first >= count(scalars))
            break;
        visitScalars(types, part.type, name + part.suffix, scalars.subspan(part.range.first), visit);
    }
}

void addFrames(WatchedRun& run, Index instruction, const Location& location, StepState& state) {
    const StageAnalysis& stage = run.stage;
    const Snapshot& snapshot = stage.snapshot;
    Index frame = stage.frames.ofInstruction[instruction];
    for (const StackFrame& entry : stackOf(snapshot, location)) {
        std::vector<VariableState>& variables = state.frames.emplace_back(FrameState{entry, {}}).variables;
        if (frame == kNone)
            continue;
        std::vector<Index> visible = state.frames.size() == 1 || run.debuggerModel->showsCallers()
                                         ? stage.variables.ofFrame[frame]
                                         : std::vector<Index>{};
        const auto variableOf = [&](Index instance) -> const Variable& {
            return snapshot.variables[stage.variables.instances[instance].variable];
        };
        std::erase_if(visible, [&](Index instance) {
            return variableOf(instance).generated ||
                   !stage.isInScope(stage.variables.instances[instance],
                                    {instruction, instruction + 1, entry.scope, entry.at});
        });
        std::ranges::stable_sort(visible, {}, [&](Index instance) {
            return std::pair(variableOf(instance).declared.line, variableOf(instance).declared.column);
        });
        for (const Index instance : visible) {
            const Variable& variable = variableOf(instance);
            const bool isHidden = std::ranges::any_of(visible, [&](Index other) {
                return variableOf(other).name == variable.name &&
                       variableOf(other).declared.line > variable.declared.line;
            });
            variables.push_back(
                {isHidden ? concat(variable.name, '@', variable.declared.line) : variable.name, variable.type, {}});
            run.debuggerModel->read(instance, instruction, run.machine, variables.back().scalars);
        }
        frame = stage.frames.all[frame].parent;
    }
}

/// Those that the shader can change. One that was made local may be described once for each function that uses it.
std::vector<VariableState> globalsAt(WatchedRun& run, Index instruction) {
    const StageAnalysis& stage = run.stage;
    const Snapshot& snapshot = stage.snapshot;
    std::map<std::string, VariableState> globals;
    for (const GlobalStorage& storage : run.machine.executable().globals)
        if (const Index variable = variableOf(snapshot, storage); variable != kNone)
            globals[storage.name] = {storage.name, snapshot.variables[variable].type,
                                     run.debuggerModel->readGlobal(variable, storage.address, run.machine)};
    const Instruction& next = snapshot.instructions[instruction];
    for (Index instance = count(stage.variables.instances) - 1;
         instance >= 0 && stage.variables.instances[instance].frame == kNone; --instance) {
        const Variable& each = snapshot.variables[stage.variables.instances[instance].variable];
        if (stage.variables.instances[instance].function != next.function ||
            (globals.contains(each.name) && !snapshot.isWithin(next.location.scope, each.scope)))
            continue;
        globals[each.name] = {each.name, each.type, {}};
        run.debuggerModel->read(instance, instruction, run.machine, globals[each.name].scalars);
    }
    const auto states = globals | std::views::values;
    return {states.begin(), states.end()};
}

} // namespace

void forEachScalar(const Types& types, const VariableState& variable,
                   const std::function<void(const std::string&, const DisplayedValue&)>& visit) {
    if (!variable.scalars.empty())
        visitScalars(types, variable.type, variable.name, variable.scalars, visit);
}

StepState stateOf(WatchedRun& run) {
    const Index next = run.machine.next();
    StepState state{{}, globalsAt(run, next)};
    addFrames(run, next, run.debuggerModel->locationOf(next), state);
    const std::span<const Index> calls = run.machine.calls();
    bool isOfOtherShader = false;
    for (std::size_t at = calls.size(); at-- > 0;) {
        const std::size_t first = state.frames.size();
        addFrames(run, calls[at], run.stage.snapshot.instructions[calls[at]].location, state);
        // Their memory has been set aside.
        isOfOtherShader = isOfOtherShader || run.machine.invocation().callsShader(at);
        for (std::size_t frame = first; isOfOtherShader && frame < state.frames.size(); ++frame)
            state.frames[frame].variables.clear();
    }
    return state;
}

} // namespace passlens::stepper
