// Runs the chosen invocation, an instruction at a time. If it depends on others, they have all run first.
#pragma once

#include "core/exec/workgroup.h"

#include <mutex>

namespace passlens::stepper {

/// The latest runs of one executable's workgroup, so that each look at an invocation does not repeat them.
class GroupRunCache {
public:
    std::shared_ptr<const GroupRun> runOf(const Executable& executable, const Inputs& inputs, const Launch& launch,
                                          std::uint32_t jitter);

private:
    struct Entry {
        const Executable* executable = nullptr;
        Inputs inputs;
        std::uint32_t jitter = 0;
        std::shared_ptr<const GroupRun> run;
    };

    std::mutex mutex_;
    std::vector<Entry> entries_;
};

/// Specialisation constants may decide the size of its workgroup. Both must outlive it.
Launch launchOf(const Executable& executable, const Inputs& inputs);

struct RunOptions {
    std::uint32_t jitter = 0; ///< Floats are rounded a little wrongly, as after reordering.
    GroupRunCache* cache = nullptr;
    bool tracksPlace = false;
    Invocation::Observer observer;
};

class Machine : private Neighbours {
public:
    /// `executable` must outlive this.
    Machine(const Executable& executable, Inputs inputs, RunOptions options = {});

    [[nodiscard]] bool isRunning() const { return invocation_.isRunning(); }
    void step();

    [[nodiscard]] Index next() const { return invocation_.next(); }
    [[nodiscard]] Time time() const { return invocation_.time(); }
    /// The call instructions that are under way, outermost first.
    [[nodiscard]] std::span<const Index> calls() const { return invocation_.calls(); }
    [[nodiscard]] const Ending& ending() const { return invocation_.ending(); }
    [[nodiscard]] const Executable& executable() const { return executable_; }
    [[nodiscard]] const Cell* cells(Register first) const { return invocation_.cells(first); }
    [[nodiscard]] const Invocation& invocation() const { return invocation_; }
    [[nodiscard]] const Launch& launch() const { return launch_; }
    /// Null if it needs no other invocation.
    [[nodiscard]] const GroupRun* group() const { return group_.get(); }

    /// A debugger's look, which may go anywhere. False if it is out of bounds, or others may have written there.
    bool peek(Address address, Index shape, Cell* cells);
    /// In the order in which they were first read.
    [[nodiscard]] const std::vector<NamedNumber>& inputsRead() { return invocation_.memory().inputsRead(); }
    /// What this invocation has written.
    [[nodiscard]] Outputs outputs();

private:
    Memory* commonMemory() override { return nullptr; }
    void exchange(const Invocation& invocation, std::uint64_t place, bool isWrite, Cell& cell) override;
    Cell resultFor(const Invocation& invocation) override;

    const Executable& executable_;
    Inputs inputs_;
    Launch launch_;
    std::shared_ptr<const GroupRun> group_;
    std::span<const Cell> toReceive_;
    bool hasRunDry_ = false;
    std::unique_ptr<BlockOrder> order_;
    Invocation invocation_;
};

} // namespace passlens::stepper
