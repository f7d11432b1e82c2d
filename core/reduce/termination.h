// Signs that a shader may never end, so that no cut makes an endless loop.
#pragma once

#include "core/checks/inspector.h"
#include "core/model/request.h"

namespace passlens::repro {

/// Neither sign is proof, so a case is measured against the one that it was cut from.
struct Endlessness {
    Index stuckLoops = 0; ///< Nothing that they change decides whether they are left.
    Index stuckRuns = 0;  ///< Of a few runs, those that never left a loop or could not tell whether to.

    [[nodiscard]] bool exceeds(const Endlessness& other) const {
        return stuckLoops > other.stuckLoops || stuckRuns > other.stuckRuns;
    }
};

/// Of stage 0. Blocks.
Endlessness endlessnessOf(const Inspection& inspection, const Limits& limits);

} // namespace passlens::repro
