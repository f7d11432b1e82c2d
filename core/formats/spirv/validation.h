// Runs SPIRV-Tools' validator so that it reports neither what a guess caused nor what a check explains better.
#pragma once

#include "core/formats/spirv/module.h"

namespace passlens::spirv {

struct ValidationOptions {
    enum class Layout : std::uint8_t { Unchecked, Strict, Relaxed, Scalar };
    std::string environment; ///< Such as "vulkan1.2". Empty for the rules of plain SPIR-V.
    Layout layout = Layout::Unchecked;
    bool beforeLegalisation = false; ///< Front-end output, whose code is illegal on purpose.
    bool versionGuessed = false;     ///< Neither the input nor the user gave one.
    bool codeIsLegal = false; ///< An earlier stage was, so the rules after legalisation need no run of their own.
};

std::vector<Defect> validate(const Module& module, const ValidationOptions& options);
/// The lowest version word at which the module is valid or, failing that, at which the version is not the complaint.
std::uint32_t guessVersion(const Module& module);

} // namespace passlens::spirv
