// What the languages call each built-in variable, and what the interpreter makes of it.
#pragma once

#include "core/model/executable.h"

#include <spirv/unified1/spirv.hpp11>

namespace passlens::stepper {

/// Sets its semantic and what else follows from being this built-in. One without a name gets its language's.
void describeBuiltIn(Object& object, spv::BuiltIn builtIn, bool isHlsl);

} // namespace passlens::stepper
