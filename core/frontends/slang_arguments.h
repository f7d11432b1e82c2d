// slangc's options, and the passes that they stand for.
#pragma once

#include "core/frontends/compiler_arguments.h"

namespace passlens {

/// Passes on only the options that are known to do nothing but steer a compile. Throws a `UserError`.
void parseSlangArguments(const std::vector<std::string>& words, CompilerArguments::Origin origin,
                         CompilerArguments& arguments);
/// What slangc has SPIRV-Tools run, given these options, as `--passes` takes it.
std::string slangPasses(const std::vector<std::string>& options);
/// The same options, less those that make it run any pass.
std::vector<std::string> withoutSlangPasses(const std::vector<std::string>& options);
/// "-entry main -stage fragment", as far as the two say. Without an entry point, slangc compiles all of them.
std::vector<std::string> slangEntryOptions(const std::string& entry, const std::string& profile);

} // namespace passlens
