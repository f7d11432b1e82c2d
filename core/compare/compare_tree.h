// Every shader of a folder or a manifest under two toolchains. Each gets the verdict that it would get alone.
#pragma once

#include "core/compare/compare.h"

namespace passlens::batch {

struct TreeOptions {
    Index jobs = 1;
    std::string shard;
    std::string cacheFolder; ///< Empty for no cache.
};

/// `progress` is told how many are done, and of how many.
TreeComparison compareTree(const WorkList& list, const std::array<Configuration, 2>& configurations,
                           const TreeOptions& options, const std::stop_token& stop,
                           const std::function<void(Index, Index)>& progress);

} // namespace passlens::batch
