// An engine's own command: DXC, glslang, glslc or slangc, and a spirv-opt that follows it. None of them is ever run.
#pragma once

#include "core/frontends/compiler_arguments.h"

namespace passlens {

struct BuildCommand {
    CompilerArguments arguments;
    std::string passes; ///< As `--passes` takes them. Empty where the compiler runs its own.
};

/// Whether the first word names one of those compilers.
bool startsWithCompiler(std::string_view text);
/// The text of a command, or "@file". Throws a `UserError`.
BuildCommand parseBuildCommand(const std::string& command);

} // namespace passlens
