// What to ask `why` about a finding.
#pragma once

#include "core/checks/inspector.h"
#include "core/explain/why.h"

namespace passlens::explain {

/// About the finding's variable, at the line where its fault shows. Nothing if it has none, or no debugger stops there.
std::optional<Question> questionAbout(const Finding& finding, const Inspection& inspection);

} // namespace passlens::explain
