// The disassembler's text, several times sooner.
#pragma once

#include "core/formats/spirv/module.h"

namespace passlens::spirv {

/// SPIRV-Tools prints the declarations and one instruction of each form, and the rest are those with other ids. Sets
/// each op's `text`. Empty for a module that is too odd for that.
std::string quickListing(const Module& module, std::span<Op> ops);

} // namespace passlens::spirv
