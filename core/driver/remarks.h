// What the user should know of a trace that is nobody's fault.
#pragma once

#include "core/checks/inspector.h"

namespace passlens {

/// On missing locals and missing source.
void remarkOnInput(Trace& trace);
/// After a recompile: whether any stage has the code of the module that was loaded.
void compareWithLoaded(const Snapshot& loaded, Inspection& inspection);

} // namespace passlens
