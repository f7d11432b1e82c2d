// From one of SPIR-V's three kinds of debug info to another, or to none. The code stays as it is.
#pragma once

#include "core/formats/spirv/module_editor.h"
#include "core/model/edit.h"

namespace passlens::spirv {

/// From OpenCL.DebugInfo.100 or OpLine. `snapshot` is that of the editor's module. In non_semantic.cpp.
void convertToNonSemantic(ModuleEditor& editor, const Snapshot& snapshot, Edits& edits);
/// Keeps lines and source text, and gives variables' storage their names.
void convertToLines(ModuleEditor& editor, const Module& module, const Snapshot& snapshot, Edits& edits);
/// Keeps OpName, on which reflection depends.
void stripDebugInfo(ModuleEditor& editor, const Module& module);

void convertToVersion100(ModuleEditor& editor, Edits& edits);

} // namespace passlens::spirv
