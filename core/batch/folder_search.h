// Finds the shaders in a folder and those below it, and accounts for everything else that is there.
#pragma once

#include "core/batch/work_list.h"

namespace passlens::batch {

/// Whether the folder is a bundle or the stages of one pipeline, beyond doubt.
bool isOneInput(const std::string& folder);
void addFolder(const std::string& folder, const Request& common, WorkList& list);

} // namespace passlens::batch
