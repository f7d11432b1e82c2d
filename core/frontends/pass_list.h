// The value of --passes: a preset, or spirv-opt's own flags.
#pragma once

#include "core/model/snapshot.h"

namespace passlens {

/// --legalize-hlsl runs this pass, but only the built-in optimiser takes it by name.
inline constexpr std::string_view kInterlockPlacementFlag = "--dedupe-interlock-invocation";

/// Whether the word after this flag of spirv-opt is its value.
bool takesSeparateValue(std::string_view flag);
/// The presets legalise first, except for GLSL and Slang's output, which need none of that. For the latter, to optimise
/// is to do what slangc does with these arguments.
std::string passesFor(const std::string& passes, const Provenance& origin, const std::vector<std::string>& arguments);
/// Dashes are optional, and commas separate too. Empty for "none". Throws a `UserError` for what cannot be a pass.
std::vector<std::string> optimiserFlags(const std::string& passes);
/// Whether a flag, or the name that a pass prints, is the pass that the user has named. Without "=", any value will do.
bool isPassNamed(std::string_view pass, std::string_view name);
/// Throws a `UserError` unless each of `without` is one of `passes`.
void requireAmongPasses(const std::vector<std::string>& without, const std::vector<std::string>& passes);

} // namespace passlens
