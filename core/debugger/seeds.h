// Chooses the inputs whose runs reach the most of a shader.
#pragma once

#include "core/debugger/watched_run.h"
#include "core/model/finding.h"

namespace passlens::stepper {

struct SeedChoice {
    /// Never empty. Those with a seed alone come first, and of those the ones whose runs end properly.
    std::vector<Inputs> runs;
    std::vector<Place> unreached; ///< Lines with code that none of them ran.
    Index lines = 0;              ///< All that have code.
    Ending ending;                ///< Of the first.
};

/// Up to `most` seeds, from `inputs.seed` on; that one comes first if its run returns. Unless `most` is 1, up to twice
/// as many runs follow whose inputs are steered to the lines that the seeds miss.
SeedChoice chooseSeeds(const Runnable& runnable, const Inputs& inputs, Index most);

/// How to get to this point of a run on these inputs.
Reproduction reproductionOf(const Inputs& inputs, Time time, Debugger debugger);

} // namespace passlens::stepper
