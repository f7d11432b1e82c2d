// Puts a bundle's files in a folder. Both throw a `UserError`.
#pragma once

#include "core/reduce/reducer.h"

namespace passlens::repro {

/// For before the work: the folder must be new or empty.
void requireRoomForBundle(const std::string& folder);
/// Whole or not at all.
void writeBundle(const Reduction& reduction, const std::string& folder);

} // namespace passlens::repro
