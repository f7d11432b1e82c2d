// What the checks that run the pipeline again are given.
#pragma once

#include "core/checks/observe.h"

namespace passlens {

struct StageDigest {
    Index stageIndex = kNone;
    Hash debugInfo = 0;
    /// How many instructions of each kind. Order is left out, since a pass may go by ids, which debug info shifts.
    std::map<std::string, Index> code;
};

/// Of stage 0 and of each of the compiler's own passes.
struct Reruns {
    std::vector<StageDigest> first;
    std::vector<StageDigest> again;
    std::vector<StageDigest> stripped; ///< The passes were given stage 0 without its debug info.
};

} // namespace passlens
