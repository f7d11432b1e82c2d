// Runs one invocation, an instruction at a time. The same inputs always give the same run.
#pragma once

#include "core/exec/memory.h"

#include <span>

namespace passlens::stepper {

struct Ending {
    enum class Kind : std::uint8_t { Running, Returned, Discarded, Unsupported, OutOfBounds, Undefined, StepLimit };
    Kind kind = Kind::Running;
    std::string detail;
    Index instruction = kNone;

    [[nodiscard]] bool isComplete() const { return kind == Kind::Returned || kind == Kind::Discarded; }
};

/// "returned", "out-of-bounds"
std::string_view nameOf(Ending::Kind kind);
/// "it reached OpTraceRayKHR, which is not supported"
std::string describe(const Ending& ending);
/// The first output that differs, as in "color.x is 0.5, not 1.0"; empty if they agree.
std::string differenceBetween(const Outputs& expected, const Outputs& actual);

/// The number of instructions that have run.
using Time = std::int32_t;

class Machine {
public:
    static constexpr Time kMostSteps = 2'000'000;

    /// `executable` must outlive this. With `jitter`, floats are rounded a little wrongly, as after reordering.
    Machine(const Executable& executable, Inputs inputs, std::uint32_t jitter = 0);
    Machine(const Machine&) = delete;
    Machine& operator=(const Machine&) = delete;

    [[nodiscard]] bool isRunning() const { return ending_.kind == Ending::Kind::Running; }
    void step();

    [[nodiscard]] Index next() const { return next_; }
    [[nodiscard]] Time time() const { return time_; }
    /// The call instructions that are under way, outermost first.
    [[nodiscard]] std::span<const Index> calls() const { return calls_; }
    [[nodiscard]] const Ending& ending() const { return ending_; }
    [[nodiscard]] const Executable& executable() const { return executable_; }
    [[nodiscard]] const Cell* cells(Register first) const { return &registers_[first]; }
    [[nodiscard]] Memory& memory() { return memory_; }

private:
    void run(std::uint32_t begin, std::uint32_t end);
    /// False once control has left the instruction.
    bool perform(const Operation& operation);
    bool transfer(const Operation& operation);
    bool end(Ending::Kind kind, std::string detail = {});
    [[nodiscard]] Address addressIn(Register place) const;

    const Executable& executable_;
    Inputs inputs_;
    Memory memory_;
    std::vector<Cell> registers_;
    std::vector<Index> calls_;
    std::vector<const Operation*> callOperations_;
    Ending ending_;
    Index current_ = kNone;
    Index next_ = kNone;
    Register cameFrom_ = 0;
    Time time_ = 0;
    Hash jitter_ = 0;
};

} // namespace passlens::stepper
