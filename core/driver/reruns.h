// The checks that run the pipeline again.
#pragma once

#include "core/checks/inspector.h"
#include "core/model/request.h"

#include <stop_token>

namespace passlens::deep {

struct RerunResult {
    std::optional<Finding> finding; ///< With its step, and not yet its stage or pass.
    std::string whyNot;             ///< Why the check could not run.
};

/// Two runs give different debug info.
RerunResult checkNondeterministic(const Inspection& inspection, const Request& request, const std::stop_token& stop);
/// With debug info stripped first, the same passes give different code.
RerunResult checkDebugChangesCode(const Inspection& inspection, const Request& request, const std::stop_token& stop);

} // namespace passlens::deep
