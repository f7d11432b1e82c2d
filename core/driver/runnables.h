// Makes the stages of a trace ready to run.
#pragma once

#include "core/checks/inspector.h"
#include "core/debugger/watched_run.h"
#include "core/worker/worker.h"

namespace passlens {

class Runnables {
public:
    /// `inspection` must outlive this.
    explicit Runnables(const Inspection& inspection, const Limits& limits = {}, const std::stop_token& stop = {});

    /// Whether it is one of DXC's stages before dxilgen.
    [[nodiscard]] bool isHighLevel(const Snapshot& snapshot) const;
    /// Blocks while the worker lowers the stage. If it cannot be run, its executable says why.
    stepper::Runnable operator[](Index stageIndex);
    /// The same for a module that is no stage yet.
    stepper::Runnable of(const std::shared_ptr<const StageAnalysis>& stage);
    /// The stage to place values at: the first up to `last` that can be run, since passes remove inputs and members.
    /// DXC's stages before dxilgen count only if they run as the first after it does.
    stepper::Runnable first(Index last);
    /// The same without those stages. Nothing if there is no other up to `last`.
    std::optional<stepper::Runnable> firstLowered(Index last);
    /// The number of stages if all are high-level.
    [[nodiscard]] Index indexOfFirstLowered() const;

private:
    stepper::Runnable firstFrom(Index start, Index last);
    Executable lower(const SharedSnapshot& snapshot);

    const Inspection& inspection_;
    Worker worker_;
};

} // namespace passlens
