// What makes a debugger show a variable: a repair, or another way to compile. Each is tried before it is offered.
#pragma once

#include "core/checks/inspector.h"
#include "core/explain/subject.h"

#include <stop_token>

namespace passlens::explain {

/// `inspection` is what `request` gives. `asked` is the user's own, which differs where the input has been recompiled.
/// Other ways to compile are searched for only if a repair does not do. Blocks.
std::vector<Remedy> findRemedies(const Inspection& inspection, const Subject& subject, const Request& request,
                                 const Request& asked, const std::stop_token& stop);

} // namespace passlens::explain
