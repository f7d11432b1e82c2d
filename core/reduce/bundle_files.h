// All that a compiler's maintainer needs, as files in memory.
#pragma once

#include "core/reduce/reducer.h"

namespace passlens::repro {

/// Throws a `UserError` if the reduction is anonymous and one of them holds a word of the input.
std::vector<BundleFile> bundleFiles(const Reduction& reduction);

} // namespace passlens::repro
