// The text of a bug report, for a compiler's or a debugger's maintainers.
#pragma once

#include "core/checks/inspector.h"
#include "core/reduce/case.h"

namespace passlens::repro {

std::string versionsOf(const RunInfo& info);
/// In Markdown, about the trace's opening finding.
std::string issueText(const Case& smallest, const Inspection& inspection, const std::string& commands);

} // namespace passlens::repro
