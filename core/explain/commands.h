// The command lines of remedies, for a POSIX shell.
#pragma once

#include "core/model/request.h"
#include "core/model/trace.h"

namespace passlens::explain {

std::string repairCommand(const Request& request, const Trace& repaired);
/// With the compiler's own programs. `passes` are the optimiser's, where the compiler does not run its own.
std::string stockCommand(const Request& request, const Trace& trace, const std::vector<std::string>& passes);

} // namespace passlens::explain
