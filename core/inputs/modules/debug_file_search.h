// Finds the module that `slangc -separate-debug-info` has written beside a stripped one.
#pragma once

#include "core/inputs/input.h"

namespace passlens {

struct DebugFileSearch {
    bool isNeeded = false; ///< The module has a `DebugBuildIdentifier` and no other debug info.
    std::string path;      ///< Of the file or, if there is none, of one that had the right name and is not it.
    std::string content;   ///< Empty unless it was found.
};

/// `places` are files and folders. The module's own folder and the user's saved ones are searched after them.
DebugFileSearch findDebugFile(const Input& module, const std::vector<std::string>& places);

} // namespace passlens
