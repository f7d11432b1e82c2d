// Source text inside a module, and positions that must lie inside that text.
#pragma once

#include "core/formats/spirv/module_editor.h"
#include "core/model/edit.h"

namespace passlens::spirv {

/// Gives every DebugSource, or else every file of an OpLine, the text that `files` have for it, if it has none.
/// A text that is too short for the lines of the code is not the one that was compiled, and is left out.
void embedSources(ModuleEditor& editor, const std::vector<SourceFile>& files, Edits& edits);
void removeSourceText(ModuleEditor& editor);
/// From version 102 on, an entry point has it whole, with the folder that it ran in.
void removeCommandLine(ModuleEditor& editor);
/// Drops each line and column that lies beyond the text of its DebugSource, which validators reject.
void fitPositions(ModuleEditor& editor, Edits& edits);

/// The text of each DebugSource that has one.
std::map<Id, std::string> debugSourceTexts(ModuleEditor& editor);
spv::SourceLanguage languageOf(ModuleEditor& editor);

} // namespace passlens::spirv
