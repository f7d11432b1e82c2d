// The commands that give a case's modules with the compilers' own programs.
#pragma once

#include "core/reduce/reducer.h"

namespace passlens::repro {

/// A POSIX shell script, to be run in the case's folder.
std::string stockCommands(const Case& smallest, const Trace& trace);

} // namespace passlens::repro
