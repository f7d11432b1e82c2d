// Turns a compiler's log into errors that link to source lines.
#pragma once

#include "core/model/trace.h"

namespace passlens {

/// Understands glslang's and DXC's spelling.
std::vector<Diagnostic> errorsInLog(std::string_view log);
/// One message for a failed compile: the first error, and who reported it.
InputError compileError(const std::string& source, const Tool& compiler, const std::string& log,
                        std::string_view advice);

} // namespace passlens
