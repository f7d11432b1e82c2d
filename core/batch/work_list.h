// From files, folders and manifests to one request for each shader and permutation. All throw a `UserError`.
#pragma once

#include "core/model/request.h"
#include "core/report/report.h"

namespace passlens::batch {

struct WorkItem {
    Request request;
    std::string permutation;
    std::string searchedFolder; ///< The one that the user named, if it was found by a search.

    /// "a.hlsl [skinned]"
    [[nodiscard]] std::string name() const;
};

struct WorkList {
    std::vector<WorkItem> items;
    bool isSeveral = false; ///< Even if a folder or a manifest happens to hold one.
    std::vector<LeftOut> leftOut;
};

/// `common` has the options that apply to all; a manifest's own add to them or take their place.
WorkList listWork(const std::vector<std::string>& inputs, const Request& common);
/// Whether a path stands for many shaders.
bool isBatch(const std::string& path);
/// The indexes of the items in part `shard`, as in "2/8", or of all if that is empty. Permutations stay together.
std::vector<Index> itemsOfShard(const WorkList& list, const std::string& shard);

} // namespace passlens::batch
