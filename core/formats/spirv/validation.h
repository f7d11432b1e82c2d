// Runs SPIRV-Tools' validator so that it reports neither what a guess caused nor what a check explains better.
#pragma once

#include "core/formats/spirv/module.h"

namespace passlens::spirv {

std::vector<Defect> validate(const Module& module, const ValidationOptions& options);
/// The lowest version word at which the module is valid or, failing that, at which the version is not the complaint.
std::uint32_t guessVersion(const Module& module);

} // namespace passlens::spirv
