#include "core/debugger/debuggee.h"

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

} // namespace

void forEachScalar(const Types& types, const VariableState& variable,
                   const std::function<void(const std::string&, const DisplayedValue&)>& visit) {
    if (!variable.scalars.empty())
        visitScalars(types, variable.type, variable.name, variable.scalars, visit);
}

std::string describe(const Ending& ending, const Snapshot& snapshot) {
    const Position at = ending.instruction == kNone || ending.isComplete()
                            ? Position{}
                            : snapshot.instructions[ending.instruction].location.at;
    return describe(ending) + (at.line == 0 ? "" : concat(", at ", fileName(snapshot.pathOf(at.file)), ':', at.line));
}

Debuggee::Debuggee(Runnable runnable, Inputs inputs, Debugger debugger)
    : runnable(std::move(runnable)), inputs(std::move(inputs)), debugger(debugger) {
    WatchedRun run(this->runnable, this->inputs, debugger);
    const auto depthOf = [this](Index instruction) {
        return count(stackOf(snapshot(), snapshot().instructions[instruction].location));
    };
    for (; run.machine.isRunning(); run.advance()) {
        if (!run.isAtStop())
            continue;
        const Index next = run.machine.next();
        Step& step = steps_.emplace_back(
            Step{run.machine.time(), next, depthOf(next), run.debuggerModel->locationOf(next).at, run.place()});
        for (const Index call : run.machine.calls())
            step.depth += depthOf(call);
    }
    ending_ = run.machine.ending();
    inputsRead_ = run.machine.memory().inputsRead();
    outputs_ = run.machine.memory().outputs();
}

StepState Debuggee::stateAt(const Step& wanted) {
    if (cursor_ == nullptr || cursor_->machine.time() > wanted.time)
        cursor_ = std::make_unique<WatchedRun>(runnable, inputs, debugger);
    while (cursor_->machine.time() < wanted.time)
        cursor_->advance();
    StepState state{{}, globalsAt(wanted.instruction)};
    addFrames(wanted.instruction, cursor_->debuggerModel->locationOf(wanted.instruction), state);
    for (const Index call : cursor_->machine.calls() | std::views::reverse)
        addFrames(call, snapshot().instructions[call].location, state);
    return state;
}

void Debuggee::addFrames(Index instruction, const Location& location, StepState& state) {
    const StageAnalysis& stage = *runnable.stage;
    Index frame = stage.frames.ofInstruction[instruction];
    for (const StackFrame& entry : stackOf(snapshot(), location)) {
        std::vector<VariableState>& variables = state.frames.emplace_back(FrameState{entry, {}}).variables;
        if (frame == kNone)
            continue;
        std::vector<Index> visible = state.frames.size() == 1 || cursor_->debuggerModel->showsCallers()
                                         ? stage.variables.ofFrame[frame]
                                         : std::vector<Index>{};
        const auto variableOf = [&](Index instance) -> const Variable& {
            return snapshot().variables[stage.variables.instances[instance].variable];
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
            cursor_->debuggerModel->read(instance, instruction, cursor_->machine, variables.back().scalars);
        }
        frame = stage.frames.all[frame].parent;
    }
}

/// Those that the shader can change. One that was made local may be described once for each function that uses it.
std::vector<VariableState> Debuggee::globalsAt(Index instruction) {
    const StageAnalysis& stage = *runnable.stage;
    std::map<std::string, VariableState> globals;
    for (const GlobalStorage& storage : runnable.executable->globals)
        if (const Index variable = variableOf(snapshot(), storage); variable != kNone)
            globals[storage.name] = {
                storage.name, snapshot().variables[variable].type,
                cursor_->debuggerModel->decoder().readGlobal(variable, storage.address, cursor_->machine)};
    const Instruction& next = snapshot().instructions[instruction];
    for (Index instance = count(stage.variables.instances) - 1;
         instance >= 0 && stage.variables.instances[instance].frame == kNone; --instance) {
        const Variable& each = snapshot().variables[stage.variables.instances[instance].variable];
        if (stage.variables.instances[instance].function != next.function ||
            (globals.contains(each.name) && !snapshot().isWithin(next.location.scope, each.scope)))
            continue;
        globals[each.name] = {each.name, each.type, {}};
        cursor_->debuggerModel->read(instance, instruction, cursor_->machine, globals[each.name].scalars);
    }
    const auto states = globals | std::views::values;
    return {states.begin(), states.end()};
}

} // namespace passlens::stepper
