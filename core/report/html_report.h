// Pages that work offline, with no script.
#pragma once

#include "core/checks/inspector.h"

namespace passlens {

std::string htmlReport(const Inspection& inspection);
/// "✖ error", in its colour.
std::string htmlSeverity(Severity severity);

} // namespace passlens
