// A folder of modules named NNN-pass.ext, from any compiler that can dump its stages.
#pragma once

#include "core/model/basics.h"

namespace passlens {

struct StageFile {
    std::string pass;
    std::string path;
};

/// In the order of their numbers. Notes, logs and source with such names are no stages.
std::vector<StageFile> stageFilesIn(const std::string& folder);

} // namespace passlens
