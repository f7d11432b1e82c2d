// SPIR-V back into a shading language, by SPIRV-Cross, with the source's lines and variable names.
#pragma once

#include "core/formats/spirv/module.h"

namespace passlens::spirv {

/// `language` is "hlsl", "glsl" or "msl", and `snapshot` is the module's. Every line of code follows a `#line` that
/// is right for it. Throws a `FormatError` with SPIRV-Cross's reason. It may also crash: call it in the worker.
std::string crossCompile(const Module& module, const Snapshot& snapshot, std::string_view language,
                         const std::string& entry);

} // namespace passlens::spirv
