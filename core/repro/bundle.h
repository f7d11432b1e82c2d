// A folder with all that a compiler's maintainer needs. Both throw a `Refusal`.
#pragma once

#include "core/repro/reducer.h"

namespace passlens::repro {

/// For before the work: the folder must be new or empty.
void requireRoomForBundle(const std::string& folder);
/// Whole or not at all.
void writeBundle(Reduction reduction, const std::string& folder);

} // namespace passlens::repro
