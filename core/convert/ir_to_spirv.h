// Complete NonSemantic.Shader.DebugInfo.100 for the code that LLVM's back end wrote.
#pragma once

#include "core/convert/spirv_back_end.h"
#include "core/model/edit.h"

namespace passlens::convert {

/// `files` give the text to embed. The LLVM module behind `code` must still exist.
spirv::Words emitDebugInfo(const TracedCode& code, const std::vector<SourceFile>& files, bool voidAsNone, Edits& edits);

} // namespace passlens::convert
