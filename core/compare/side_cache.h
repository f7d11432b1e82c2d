// Remembers what tracing a pipeline found, so that a tree's unchanged shaders are only compiled.
//
// The key is what the toolchain has just produced, not a guess at what it would: the modules, the source text, and the
// programs' versions. So no include, wrapper script or library that PassLens does not know of can make it stale.
#pragma once

#include "core/compare/compare_tree.h"

namespace passlens::batch {

/// Where results are remembered unless the user says otherwise.
std::string defaultCacheFolder();
/// Throws a `UserError`.
SideResult cachedResultOf(const Request& request, const TreeOptions& options, const std::stop_token& stop);

} // namespace passlens::batch
