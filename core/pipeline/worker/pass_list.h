// The value of --passes: a preset, or spirv-opt's own flags.
#pragma once

#include "core/model/basics.h"

namespace passlens {

/// Dashes are optional, and commas separate too. Empty for "none". Throws a `Refusal` for what cannot be a pass.
std::vector<std::string> optimiserFlags(const std::string& passes);

} // namespace passlens
