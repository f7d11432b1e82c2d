// Users' text for a terminal, which it must not be able to drive.
#pragma once

#include <string>
#include <string_view>

namespace passlens {

/// Valid UTF-8 in which line ends and tabs are the only control characters. Any other byte becomes '?'.
std::string printable(std::string_view text);
/// For a name or a sentence, which must not pass for several lines: line ends are written as "\n".
std::string onOneLine(std::string_view text);

} // namespace passlens
