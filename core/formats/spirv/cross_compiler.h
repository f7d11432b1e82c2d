// SPIRV-Cross itself. It has a copy of SPIR-V's header that clashes with ours, so this one includes neither.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

namespace passlens::spirv {

/// The ids in `statements` get a variable of their own. Throws a `std::runtime_error`.
std::string runSpirvCross(std::vector<std::uint32_t> words, std::string_view language, const std::string& entry,
                          const std::set<std::uint32_t>& statements);

} // namespace passlens::spirv
