// Makes the stages of a trace ready to run.
#pragma once

#include "core/checks/inspector.h"
#include "core/debugger/source_names.h"
#include "core/debugger/watched_run.h"
#include "core/model/request.h"

#include <stop_token>

namespace passlens::deep {

class Runnables {
public:
    /// Blocks while the worker lowers those of `stageIndices` that need LLVM. `inspection` must outlive this.
    Runnables(const Inspection& inspection, const std::vector<Index>& stageIndices, const Limits& limits,
              const std::stop_token& stop);

    /// One of those steps. If it cannot be run, its executable says why.
    [[nodiscard]] stepper::Runnable operator[](Index stageIndex) const;

private:
    const Inspection& inspection_;
    stepper::SourceNames names_;
    std::map<Index, std::shared_ptr<const Executable>> fromWorker_;
    std::string trouble_;
};

} // namespace passlens::deep
