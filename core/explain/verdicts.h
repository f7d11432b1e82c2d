// The verdict on each copy of a subject: its state at a trace's last stage, and the pass since which it is so.
#pragma once

#include "core/checks/inspector.h"
#include "core/explain/standing.h"

#include <stop_token>

namespace passlens::explain {

/// Blocks while it runs stages, to find wrong values. What could not be run is added to `remarks`.
std::vector<Verdict> verdictsOn(const Inspection& inspection, const Subject& subject, const Request& request,
                                std::vector<std::string>& remarks, const std::stop_token& stop);

/// The index of the stage since which the debug info has lacked what it lacks of this copy at the last.
Index stageThatLost(const StageAnalyses& stages, const Subject& subject, Index copy);

} // namespace passlens::explain
