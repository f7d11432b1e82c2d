// Every check by its id, whether it reads a stage or runs one.
#pragma once

#include "core/model/basics.h"

#include <array>

namespace passlens {

inline constexpr std::array<std::string_view, 4> kDeepChecks{"wrong-value", "debug-changes-code", "nondeterministic",
                                                             "debugger-mismatch"};

std::vector<std::string_view> allCheckIds();
/// What holds where the check finds nothing, as a sentence for a bug report.
std::string_view expectationOf(std::string_view check);

} // namespace passlens
