// Finds the capabilities that a module needs only because of its debug info.
#pragma once

#include "core/formats/spirv/module_editor.h"

namespace passlens::spirv {

/// One defect for each debug instruction that needs such a capability.
std::vector<Defect> findDebugOnlyCapabilities(const Module& module);
/// Removes them from the editor's copy of `module`, with their types and constants. A variable that had such a value is
/// optimised out; a size or an index keeps its value in 32 bits.
void dropDebugOnlyCapabilities(ModuleEditor& editor, const Module& module);
/// Whether the edited module may declare this scalar type, OpTypeInt or OpTypeFloat, with the capabilities that it has.
/// If not, what it lacks: "the Int64 capability".
std::string whyNoType(const ModuleEditor& editor, spv::Op code, std::uint32_t bits);

} // namespace passlens::spirv
