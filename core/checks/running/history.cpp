#include "core/checks/running/history.h"

#include <algorithm>

namespace passlens {
namespace {

using Role = Instruction::Role;

class Recorder {
public:
    Recorder(History& history, const stepper::Runnable& runnable, const stepper::Inputs& inputs, std::uint32_t jitter)
        : history_(history), run_(runnable, inputs, stepper::Debugger::Exact, {.jitter = jitter}), stage_(run_.stage),
          executable_(*runnable.executable), openVisits_(stage_.calls.paths().size(), kNone),
          writesSeen_(stage_.calls.paths().size(), kNone), globalInstances_(globalInstancesOf(stage_)) {
        for (const GlobalStorage& storage : executable_.globals)
            if (const Index variable = stepper::variableOf(stage_.snapshot, storage); variable != kNone)
                globals_.emplace_back(variable, storage.address);
    }

    void record() {
        while (run_.machine.isRunning()) {
            const Index index = run_.machine.next();
            const Index visit = index < count(stage_.snapshot.instructions) ? arriveAt(index) : kNone;
            run_.advance();
            if (run_.machine.isRunning())
                leave(index, visit);
        }
        std::ranges::stable_sort(history_.executions, {}, &Execution::key);
        history_.ending = run_.machine.ending();
        history_.inputsRead = run_.machine.inputsRead();
        history_.outputs = run_.machine.outputs();
        history_.atomics = run_.machine.group() == nullptr ? 0 : run_.machine.group()->atomics;
    }

private:
    /// The visit that the instruction is part of, if a debugger could stop at it.
    Index arriveAt(Index index) {
        const Instruction& instruction = stage_.snapshot.instructions[index];
        const Index frame = stage_.frames.ofInstruction[index];
        const Index path = stage_.snapshot.canStopAt(instruction, instruction.location) ? run_.pathOf(frame) : kNone;
        if (path == kNone)
            return kNone;
        if (std::exchange(writesSeen_[path], writes_) != writes_)
            for (const Index instance : stage_.variables.ofFrame[frame])
                if (std::ranges::any_of(stage_.variables.instances[instance].slots, &Slot::hasMemory))
                    sample(instance, path);
        if (std::exchange(writesSeenInGlobals_, writes_) != writes_) {
            for (const Index instance : globalInstances_)
                sample(instance, path);
            for (const auto& [variable, address] : globals_)
                note(idOfGlobal(stage_.snapshot.variables[variable].name),
                     run_.debuggerModel->decoder().readGlobal(variable, address, run_.machine));
        }
        Index& open = openVisits_[path];
        if (open != kNone && history_.visits[open].place == run_.place())
            return open;
        if (open != kNone)
            history_.visits[open].end = run_.machine.time();
        return open = append(history_.visits, Visit{run_.place(), path, index, run_.machine.time()});
    }

    /// Some that have a result do too: an atomic, DXC's store of a matrix, and an intrinsic with an `out` parameter.
    [[nodiscard]] bool stores(Index instruction) const {
        const Operation* const all = executable_.operations.data();
        return std::ranges::count(all + executable_.starts[instruction], all + executable_.starts[instruction + 1],
                                  Operation::Code::Store, &Operation::code) > 0;
    }

    void leave(Index index, Index visit) {
        const Instruction& instruction = stage_.snapshot.instructions[index];
        const Operand& result = executable_.results[index];
        if (instruction.role == Role::Record) {
            const Index instance = stage_.variables.ofRecord[instruction.detail];
            const Index frame = instance == kNone ? kNone : stage_.variables.instances[instance].frame;
            if (const Index path = run_.pathOf(frame); instance != kNone && (frame == kNone || path != kNone))
                sample(instance, path);
        } else if ((result.shape == kNone && instruction.isExecutable()) || instruction.role == Role::Call ||
                   instruction.role == Role::Storage || instruction.role == Role::Header || stores(index)) {
            ++writes_;
        }
        if (visit == kNone)
            return;
        Execution& execution = history_.executions.emplace_back(Execution{
            hashOf(history_.visits[visit].place, instruction.location.at.column, instruction.operation), visit, {}});
        if (result.shape == kNone || instruction.role == Role::Call)
            return;
        const Shape& shape = executable_.shapes[result.shape];
        if (const stepper::Cell& cell = *run_.machine.cells(result.first);
            cell.isDefined() && cell.unmodelled == stepper::Unmodelled::No && shape.kind <= Shape::Kind::Vector &&
            shape.numeric != kAddress)
            execution.result = {shape.numeric, cell.bits};
        if (run_.machine.group() != nullptr)
            for (const Approximation& each :
                 std::ranges::equal_range(executable_.approximations, index, {}, &Approximation::instruction))
                execution.isConvergent = each.kind == Approximation::Kind::Convergent;
    }

    void sample(Index instance, Index path) {
        if (stage_.isAmbiguous(instance))
            return;
        run_.debuggerModel->read(instance, run_.machine.next(), run_.machine, shown_);
        note(idOf(stage_, instance, path), shown_);
    }

    void note(Hash id, const std::vector<DisplayedValue>& shown) {
        std::vector<Timeline>& timelines = history_.timelines[id];
        timelines.resize(std::min(shown.size(), History::kMostScalars));
        for (std::size_t at = 0; at < timelines.size(); ++at) {
            Timeline& timeline = timelines[at];
            if (timeline.empty() || timeline.back().shown.kind != shown[at].kind ||
                timeline.back().shown.number != shown[at].number)
                timeline.push_back({run_.machine.time(), shown[at]});
        }
    }

    History& history_;
    stepper::WatchedRun run_;
    const StageAnalysis& stage_;
    const Executable& executable_;
    std::vector<Index> openVisits_; // By path.
    std::vector<Index> writesSeen_; // By path: `writes_` when its memory was last looked at.
    std::vector<Index> globalInstances_;
    std::vector<std::pair<Index, Operand>> globals_; // Variables, with their addresses.
    Index writes_ = 0;
    Index writesSeenInGlobals_ = kNone;
    std::vector<DisplayedValue> shown_;
};

} // namespace

Hash idOfGlobal(std::string_view name) {
    return hashOf("global", name);
}

Hash idOf(const StageAnalysis& stage, Index instance, Index path) {
    return stage.variables.instances[instance].frame == kNone ? stage.instanceId(instance)
                                                              : stage.instanceId(instance, path);
}

std::vector<Index> globalInstancesOf(const StageAnalysis& stage) {
    std::vector<Index> instances;
    for (Index instance = 0; instance < count(stage.variables.instances); ++instance)
        if (stage.variables.instances[instance].frame == kNone)
            instances.push_back(instance);
    return instances;
}

Timeline::const_iterator changeAt(const Timeline& timeline, Time time) {
    const auto later = std::ranges::upper_bound(timeline, time, {}, &Change::time);
    return later == timeline.begin() ? timeline.end() : std::prev(later);
}

History::History(const stepper::Runnable& runnable, const stepper::Inputs& inputs, std::uint32_t jitter) {
    Recorder(*this, runnable, inputs, jitter).record();
}

} // namespace passlens
