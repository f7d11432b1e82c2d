// From files, folders and manifests to one request for each shader and permutation. All throw a `Refusal`.
#pragma once

#include "core/pipeline/request.h"

namespace passlens::batch {

struct WorkItem {
    Request request;
    std::string permutation;

    /// "a.hlsl [skinned]"
    [[nodiscard]] std::string name() const;
};

struct WorkList {
    std::vector<WorkItem> items;
    bool isSeveral = false; ///< Even if a folder or a manifest happens to hold one.
};

/// `common` has the options that apply to all; a manifest's own add to them or take their place.
WorkList listWork(const std::vector<std::string>& inputs, const Request& common);
/// Whether a path stands for many shaders.
bool isBatch(const std::string& path);
/// Keeps part `shard` of a list, as in "2/8". A shader's permutations stay together.
void keepShard(WorkList& list, const std::string& shard);

} // namespace passlens::batch
