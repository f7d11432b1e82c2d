// Command lines as text and as words.
#pragma once

#include "core/model/basics.h"

namespace passlens {

/// Splits as shells and response files do, except that a backslash inside a word is a path separator and stays.
std::vector<std::string> splitCommandLine(std::string_view text);
/// The reverse, for showing arguments to the user.
std::string joinCommandLine(const std::vector<std::string>& words);

} // namespace passlens
