#include "core/exec/workgroup.h"

#include "core/exec/races.h"
#include "core/exec/wave_operations.h"

#include <algorithm>
#include <deque>

namespace passlens::stepper {
namespace {

using Code = Operation::Code;

/// Whom an instruction waits for. Of two, the later holds.
enum class Wait : std::uint8_t { Nobody, Quad, Turn, Wave, Group };

constexpr std::uint64_t kMostRegisters = std::uint64_t{1} << 26U;

Wait waitOf(const Operation& operation, const Inputs& inputs) {
    if (operation.code < Code::Shuffle || operation.code > Code::Atomic)
        return Wait::Nobody;
    if (operation.code == Code::QuadRead || operation.code == Code::Derivative)
        return readsOtherLanes(operation, inputs) ? Wait::Quad : Wait::Nobody;
    if (operation.code == Code::Atomic)
        return Wait::Turn;
    return operation.code == Code::GroupBarrier ? Wait::Group : Wait::Wave;
}

class Workgroup : public Neighbours {
public:
    Workgroup(const Invocation::Setting& setting, const std::vector<bool>& knownRaces)
        : launch_(setting.launch), inputs_(setting.inputs),
          common_(setting.executable, inputs_, launch_, launch_.chosen()), races_(launch_.waveSize()),
          knownRaces_(knownRaces), waits_(setting.executable.results.size() + 1) {
        const Executable& executable = setting.executable;
        for (std::size_t instruction = 0; instruction < executable.results.size(); ++instruction)
            for (std::size_t at = executable.starts[instruction]; at < executable.starts[instruction + 1]; ++at)
                waits_[instruction] = std::max(waits_[instruction], waitOf(executable.operations[at], inputs_));
        const bool isQuad = !launch_.isWorkgroup() && std::ranges::count(waits_, Wait::Wave) == 0;
        const std::uint32_t first = isQuad ? launch_.chosen() / 4 * 4 : 0;
        const std::uint32_t end = isQuad ? std::min(first + 4, launch_.size()) : launch_.size();
        waves_.resize((launch_.size() + launch_.waveSize() - 1) / launch_.waveSize());
        run.firstToRun.assign(waits_.size(), kNone);
        tapes_.resize(end);
        Invocation::Setting own = setting;
        own.neighbours = this;
        for (std::uint32_t index = first; index < end; ++index) {
            if (index / launch_.waveSize() == launch_.chosen() / launch_.waveSize())
                tapes_[index] = &run.received[index];
            waves_[index / launch_.waveSize()].lanes.push_back({&invocations_.emplace_back(own, index)});
        }
        races_.synchronise();
    }

    GroupRun run;

    void runToEnd() {
        for (bool waits = true; waits && run.shortfall.kind == Ending::Kind::Running;) {
            std::ranges::for_each(waves_, [this](Wave& wave) { runToBarrier(wave); });
            races_.synchronise();
            waits = passBarrier();
        }
    }

    [[nodiscard]] const std::vector<bool>& races() const { return races_.races(); }

    Memory* commonMemory() override { return &common_; }

    void exchange(const Invocation& invocation, std::uint64_t place, bool isWrite, Cell& cell) override {
        races_.add({place, cell.bits, waveOf(invocation).barriers, static_cast<std::uint16_t>(invocation.index()),
                    isWrite, invocation.isAtomic()});
        if (accesses_ < knownRaces_.size() && knownRaces_[accesses_])
            cell = {cell.bits, Cell::State::Defined, Unmodelled::DataRace};
        ++accesses_;
        if (isWrite) {
            cell.mark(invocation.unmodelled());
            return;
        }
        // What an invocation would have written, had it gone on, is not there.
        if (const std::uint32_t object = Address::of(place).object;
            unmodelled_ != Unmodelled::No && (invocation.isAtomic() || isShared(object)))
            cell.mark(unmodelled_);
        if (invocation.isAtomic())
            run.atomics += hashOf(invocation.index(), cell.bits);
        record(invocation, cell);
    }

    Cell resultFor(const Invocation& invocation) override {
        Cell result = results_.at(invocation.index() % launch_.waveSize());
        result.mark(waveOf(invocation).unmodelled);
        record(invocation, result);
        return result;
    }

private:
    struct Lane {
        Invocation* invocation = nullptr;
        Progress::Place place; ///< Empty unless it waits.
    };
    struct Wave {
        std::vector<Lane> lanes;
        std::uint32_t barriers = 0;
        Unmodelled unmodelled = Unmodelled::No; ///< Of which lanes are active.
    };

    Wave& waveOf(const Invocation& invocation) { return waves_[invocation.index() / launch_.waveSize()]; }

    [[nodiscard]] bool isShared(std::uint32_t object) const {
        const std::vector<Object>& objects = common_.executable().objects;
        return object < objects.size() && objects[object].kind < Object::Kind::Buffer;
    }

    [[nodiscard]] Wait waitFor(const Invocation& invocation) const {
        const bool isInCode = invocation.next() >= 0 && invocation.next() < count(waits_);
        return invocation.isRunning() && isInCode && !invocation.isResuming() ? waits_[invocation.next()]
                                                                              : Wait::Nobody;
    }

    void record(const Invocation& invocation, const Cell& cell) {
        if (std::vector<Cell>* const tape = tapes_[invocation.index()])
            tape->push_back(cell);
    }

    void countStep(const Invocation& invocation) {
        if (const Index next = invocation.next(); next >= 0 && next < count(waits_) && run.firstToRun[next] == kNone)
            run.firstToRun[next] = static_cast<Index>(invocation.index());
        if (++run.steps >= GroupRun::kMostSteps)
            run.shortfall = {Ending::Kind::StepLimit,
                             concat("the limit of ", GroupRun::kMostSteps, " instructions in a workgroup was reached")};
    }

    void runAlone(Lane& lane, Wave& wave) {
        Invocation& invocation = *lane.invocation;
        while (invocation.isRunning() && waitFor(invocation) == Wait::Nobody && run.steps < GroupRun::kMostSteps) {
            countStep(invocation);
            invocation.step();
        }
        lane.place = invocation.isRunning() ? invocation.place() : Progress::Place{};
        if (invocation.ending().kind == Ending::Kind::StepLimit)
            run.shortfall = invocation.ending();
        wave.unmodelled = std::max(wave.unmodelled, invocation.unmodelled());
        if (!invocation.isRunning() && !invocation.ending().isComplete())
            wave.unmodelled = unmodelled_ = std::max(unmodelled_, Unmodelled::EndedInvocation);
    }

    void runToBarrier(Wave& wave) {
        while (run.shortfall.kind == Ending::Kind::Running) {
            const Lane* least = nullptr;
            for (Lane& lane : wave.lanes) {
                if (lane.place.empty() && run.shortfall.kind == Ending::Kind::Running)
                    runAlone(lane, wave);
                if (!lane.place.empty() && waitFor(*lane.invocation) != Wait::Group &&
                    (least == nullptr || lane.place < least->place))
                    least = &lane;
            }
            if (least == nullptr || run.shortfall.kind != Ending::Kind::Running)
                return;
            const Progress::Place place = least->place;
            std::vector<Invocation*> active(launch_.waveSize());
            for (Lane& lane : wave.lanes) {
                if (lane.place != place)
                    continue;
                lane.place.clear();
                countStep(*lane.invocation);
                active[lane.invocation->index() % launch_.waveSize()] = lane.invocation;
            }
            runTogether(std::move(active), wave, waitFor(*least->invocation));
        }
    }

    void runTogether(std::vector<Invocation*> active, Wave& wave, Wait wait) {
        const std::vector<Invocation*> all = active;
        std::span<const Operation> operations;
        for (Invocation* lane : all) {
            if (lane != nullptr && wait == Wait::Turn)
                lane->step();
            else if (lane != nullptr)
                operations = lane->beginStep();
        }
        for (const Operation& operation : operations) {
            wave.barriers += operation.code == Code::WaveBarrier ? 1 : 0;
            if (readsOtherLanes(operation, inputs_))
                results_ = performAcrossLanes(operation, active);
            for (Invocation*& lane : active)
                lane = lane != nullptr && lane->perform(operation) ? lane : nullptr;
        }
        for (Invocation* lane : all)
            if (lane != nullptr && wait != Wait::Turn)
                lane->endStep();
    }

    /// False if nobody waits at one.
    bool passBarrier() {
        Progress::Place place;
        for (Wave& wave : waves_) {
            for (Lane& lane : wave.lanes) {
                if (lane.place.empty() || run.shortfall.kind != Ending::Kind::Running)
                    continue;
                if (!place.empty() && lane.place != place)
                    unmodelled_ = Unmodelled::DivergentBarrier;
                place = std::exchange(lane.place, {});
                countStep(*lane.invocation);
                lane.invocation->step();
            }
        }
        return !place.empty();
    }

    const Launch& launch_;
    const Inputs& inputs_;
    Memory common_;
    RaceDetector races_;
    const std::vector<bool>& knownRaces_;
    std::size_t accesses_ = 0;
    std::vector<Wait> waits_; // By instruction.
    std::vector<Wave> waves_;
    std::vector<std::vector<Cell>*> tapes_;
    std::vector<Cell> results_;
    Unmodelled unmodelled_ = Unmodelled::No; // Of what shared memory holds.
    std::deque<Invocation> invocations_;
};

} // namespace

bool needsNeighbours(const Executable& executable, const Inputs& inputs) {
    const bool isWorkgroup = executable.stage <= ShaderStage::TessellationControl;
    return std::ranges::count(executable.objects, Object::Kind::Shared, &Object::kind) > 0 ||
           std::ranges::any_of(executable.operations, [&](const Operation& operation) {
               const Wait wait = waitOf(operation, inputs);
               return wait != Wait::Nobody && (wait != Wait::Turn || isWorkgroup);
           });
}

GroupRun runTogether(const Executable& executable, const Inputs& inputs, const Launch& launch, std::uint32_t jitter,
                     Outputs* written) {
    if (launch.size() > GroupRun::kMostInvocations ||
        std::uint64_t{launch.size()} * executable.registerCount > kMostRegisters)
        return {.received = {{launch.chosen(), {}}},
                .shortfall = {Ending::Kind::Unsupported,
                              concat("a workgroup of ", launch.size(), " invocations of this shader")}};
    const BlockOrder order(executable);
    for (std::vector<bool> races;;) {
        Workgroup group({executable, inputs, launch, jitter, nullptr, &order}, races);
        group.runToEnd();
        if (races.empty() && std::ranges::count(group.races(), true) > 0) {
            races = group.races();
            continue;
        }
        if (written != nullptr)
            *written = group.commonMemory()->outputs();
        return std::move(group.run);
    }
}

} // namespace passlens::stepper
