// Chooses the seeds whose runs reach the most of a shader.
#pragma once

#include "core/debugger/watched_run.h"
#include "core/model/finding.h"

namespace passlens::stepper {

struct SeedChoice {
    std::vector<std::uint32_t> seeds; ///< Never empty. Those whose runs end properly come first.
    std::vector<Place> unreached;     ///< Lines with code that none of them ran.
    Ending ending;                    ///< Of the first.
};

/// From `inputs.seed` on. That one comes first if its run returns.
SeedChoice chooseSeeds(const Runnable& runnable, const Inputs& inputs, Index most);

} // namespace passlens::stepper
