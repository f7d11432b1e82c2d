#include "core/deep/history.h"

#include <algorithm>

namespace passlens::deep {
namespace {

using Role = Instruction::Role;

class Recorder {
public:
    Recorder(History& history, const stepper::Runnable& runnable, const stepper::Inputs& inputs, std::uint32_t jitter)
        : history_(history), run_(runnable, inputs, stepper::Debugger::Exact, jitter), stage_(run_.stage),
          executable_(*runnable.executable), openVisits_(stage_.calls.paths().size(), kNone),
          writesSeen_(stage_.calls.paths().size(), kNone) {}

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
        history_.inputsRead = run_.machine.memory().inputsRead();
        history_.outputs = run_.machine.memory().outputs();
    }

private:
    /// The visit that the instruction is part of, if a debugger could stop at it.
    Index arriveAt(Index index) {
        const Instruction& instruction = stage_.snapshot.instructions[index];
        const Index frame = stage_.frames.ofInstruction[index];
        const Index path = instruction.isExecutable() && instruction.location.at.line != 0 ? run_.pathOf(frame) : kNone;
        if (path == kNone || stage_.snapshot.isGenerated(instruction.location.scope))
            return kNone;
        if (std::exchange(writesSeen_[path], writes_) != writes_)
            for (const Index instance : stage_.variables.ofFrame[frame])
                if (std::ranges::any_of(stage_.variables.instances[instance].slots, &Slot::hasMemory))
                    sample(instance, path);
        Index& open = openVisits_[path];
        if (open != kNone && history_.visits[open].place == run_.place())
            return open;
        if (open != kNone)
            history_.visits[open].end = run_.machine.time();
        return open = append(history_.visits, Visit{run_.place(), path, index, run_.machine.time()});
    }

    void leave(Index index, Index visit) {
        const Instruction& instruction = stage_.snapshot.instructions[index];
        const Operand& result = executable_.results[index];
        if (instruction.role == Role::Record) {
            const Index instance = stage_.variables.ofRecord[instruction.detail];
            if (const Index path = instance == kNone ? kNone : run_.pathOf(stage_.variables.instances[instance].frame);
                path != kNone)
                sample(instance, path);
        } else if (result.shape == kNone || instruction.role == Role::Call || instruction.role == Role::Storage) {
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
            cell.isDefined() && shape.kind <= Shape::Kind::Vector && shape.numeric != kAddress)
            execution.result = {shape.numeric, cell.bits};
    }

    void sample(Index instance, Index path) {
        if (stage_.isAmbiguous(instance))
            return;
        run_.eyes->read(instance, run_.machine.next(), run_.machine, shown_);
        std::vector<Timeline>& timelines = history_.timelines[stage_.instanceId(instance, path)];
        timelines.resize(std::min(shown_.size(), History::kMostScalars));
        for (std::size_t at = 0; at < timelines.size(); ++at) {
            Timeline& timeline = timelines[at];
            if (timeline.empty() || timeline.back().shown.kind != shown_[at].kind ||
                timeline.back().shown.number != shown_[at].number)
                timeline.push_back({run_.machine.time(), shown_[at]});
        }
    }

    History& history_;
    stepper::WatchedRun run_;
    const StageAnalysis& stage_;
    const Executable& executable_;
    std::vector<Index> openVisits_; // By path.
    std::vector<Index> writesSeen_; // By path: `writes_` when its memory was last looked at.
    Index writes_ = 0;
    std::vector<Shown> shown_;
};

} // namespace

Timeline::const_iterator changeAt(const Timeline& timeline, Time time) {
    const auto later = std::ranges::upper_bound(timeline, time, {}, &Change::time);
    return later == timeline.begin() ? timeline.end() : std::prev(later);
}

History::History(const stepper::Runnable& runnable, const stepper::Inputs& inputs, std::uint32_t jitter) {
    Recorder(*this, runnable, inputs, jitter).record();
}

} // namespace passlens::deep
