// One invocation: its registers, its own memory and where it is. The same inputs always give the same run.
#pragma once

#include "core/exec/convergence.h"
#include "core/exec/ending.h"
#include "core/exec/ray_tracer.h"

#include <functional>
#include <span>

namespace passlens::stepper {

/// Whether the operation takes an operand from other lanes.
bool readsOtherLanes(const Operation& operation, const Inputs& inputs);
/// Whether there is one of it for all invocations.
bool isCommon(const Object& object, ShaderStage stage);

class Invocation;

/// The other invocations, as one of them meets them.
class Neighbours {
public:
    Neighbours() = default;
    Neighbours(const Neighbours&) = delete;
    Neighbours& operator=(const Neighbours&) = delete;
    virtual ~Neighbours() = default;

    /// Null if they have run already, so that their results come through `exchange` alone.
    virtual Memory* commonMemory() = 0;
    /// Is told of each scalar that is read from or written to common memory, and may change it.
    virtual void exchange(const Invocation& invocation, std::uint64_t place, bool isWrite, Cell& cell) = 0;
    /// The result of an operation that reads other lanes.
    virtual Cell resultFor(const Invocation& invocation) = 0;
};

class Invocation {
public:
    /// Is told of each operation once it has been performed.
    using Observer = std::function<void(const Operation&, Invocation&)>;

    struct Setting {
        const Executable& executable;
        const Inputs& inputs;
        const Launch& launch;
        std::uint32_t jitter = 0;          ///< Floats are rounded a little wrongly, as after reordering.
        Neighbours* neighbours = nullptr;  ///< Null if nothing that it does depends on them.
        const BlockOrder* order = nullptr; ///< Null if `place` is not needed.
    };

    /// What the setting refers to must outlive this.
    Invocation(const Setting& setting, std::uint32_t index, Observer observer = {});
    Invocation(const Invocation&) = delete;
    Invocation& operator=(const Invocation&) = delete;

    [[nodiscard]] bool isRunning() const { return ending_.kind == Ending::Kind::Running; }
    void step();
    /// A step in parts, for lanes that run together. `perform` is false once control has left the instruction.
    std::span<const Operation> beginStep();
    bool perform(const Operation& operation);
    void endStep();
    bool end(Ending::Kind kind, std::string detail = {});

    [[nodiscard]] std::uint32_t index() const { return index_; }
    [[nodiscard]] const Launch& launch() const { return launch_; }
    [[nodiscard]] Index next() const { return next_; }
    /// The next instruction has begun already, and has called a shader.
    [[nodiscard]] bool isResuming() const { return resumed_ != nullptr; }
    [[nodiscard]] Progress::Place place() const {
        return progress_ ? progress_->placeOf(next_, turn_) : Progress::Place{};
    }
    [[nodiscard]] Time time() const { return time_; }
    /// The call instructions that are under way, outermost first.
    [[nodiscard]] std::span<const Index> calls() const { return calls_; }
    /// Whether that call has started another entry point.
    [[nodiscard]] bool callsShader(std::size_t call) const {
        return frames_[call].operation->code != Operation::Code::Call;
    }
    [[nodiscard]] const Ending& ending() const { return ending_; }
    [[nodiscard]] bool isHelper() const { return isHelper_; }
    [[nodiscard]] bool isAtomic() const { return isAtomic_; }
    /// What all its values may rest on, since it has branched on such a value.
    [[nodiscard]] Unmodelled unmodelled() const { return unmodelled_; }
    [[nodiscard]] const Cell* cells(Register first) const { return &registers_[first]; }
    [[nodiscard]] Memory& memory() { return memory_; }
    [[nodiscard]] bool isInCommonMemory(Address address) const;

private:
    struct Frame {
        const Operation* operation = nullptr;
        std::uint32_t turn = 0;
    };

    void setUpGlobals();
    bool dispatch(const Operation& operation);
    void compute(const Operation& operation);
    Cell load(Address address, std::uint64_t offset, Numeric type);
    void store(Address address, std::uint64_t offset, Numeric type, Cell cell);
    void access(const Operation& operation);
    void useImage(const Operation& operation);
    void cooperate(const Operation& operation);
    bool transfer(const Operation& operation);
    bool call(const Operation& operation, Index target);
    bool leave(const Operation& operation);
    bool discard(const Operation& operation);
    Address addressIn(Register place, bool isWritten = false);
    [[nodiscard]] Memory& memoryAt(Address address);
    [[nodiscard]] bool survivesOutOfBounds(Address address) const;

    const Executable& executable_;
    const Inputs& inputs_;
    const Launch& launch_;
    Neighbours* neighbours_;
    std::uint32_t index_;
    Observer observer_;
    Memory memory_;
    std::vector<Cell> registers_;
    RayTracer rays_;
    std::optional<Progress> progress_;
    std::vector<Index> calls_;
    std::vector<Frame> frames_;
    const Operation* resumed_ = nullptr;
    Ending ending_;
    Index current_ = kNone;
    Index next_ = kNone;
    Register cameFrom_ = 0;
    std::uint32_t turn_ = 0; // The shaders that the next instruction has called so far.
    Time time_ = 0;
    Hash jitter_ = 0;
    bool isHelper_ = false;
    bool isAtomic_ = false;
    Unmodelled unmodelled_ = Unmodelled::No;
};

} // namespace passlens::stepper
