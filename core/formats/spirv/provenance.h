// Which compiler made a module, and with what arguments.
#pragma once

#include "core/formats/spirv/module.h"

namespace passlens::spirv {

/// `mainFile` is left to the reader.
Provenance provenanceOf(const Module& module);

} // namespace passlens::spirv
