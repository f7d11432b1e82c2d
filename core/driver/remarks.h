// What the user should know of a trace that is nobody's fault.
#pragma once

#include "core/checks/inspector.h"

namespace passlens {

/// On missing locals, and on source that is missing or uncertain.
void remarkOnInput(Inspection& inspection);
/// After a recompile: whether any stage has the code of the module that was loaded, and how their debug info differs.
void compareWithLoaded(const std::shared_ptr<const Snapshot>& snapshot, Inspection& inspection);

} // namespace passlens
