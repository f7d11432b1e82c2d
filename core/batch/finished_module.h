// The coverage of what a toolchain finally makes of a shader, without tracing its passes, and remembered by content.
#pragma once

#include "core/analysis/source_coverage.h"
#include "core/pipeline/request.h"

#include <stop_token>

namespace passlens::batch {

struct FinishedModule {
    std::string error; ///< Why there is none.
    SourceCoverage coverage;
    std::map<std::string, Index> errorsByCheck; ///< Of the checks that need no other stage and no validator.
};

/// Where finished modules are remembered unless the user says otherwise.
std::string defaultCacheFolder();
/// With no `cacheFolder`, it always compiles.
FinishedModule finishedModuleOf(const Request& request, const std::string& cacheFolder, const std::stop_token& stop);

} // namespace passlens::batch
