// What the results of many shaders are called, below the folder that they are written to.
#pragma once

#include "core/batch/work_list.h"

namespace passlens::batch {

/// One for each item, and no two alike: its path below the folder that was searched, or else below the one that all
/// the others share, and then its permutation and, where needed, its entry point or a number.
std::vector<std::string> outputNamesOf(const WorkList& list);
/// A module keeps its name, and source gains the ending of what it is compiled to.
std::string withExtension(const std::string& name, const std::string& extension);

} // namespace passlens::batch
