// A JSON list of shaders, their options and their permutations.
#pragma once

#include "core/batch/work_list.h"

namespace passlens::batch {

bool isManifest(const std::string& path);
/// Throws a `UserError`.
void addManifest(const std::string& path, const Request& common, WorkList& list);

} // namespace passlens::batch
