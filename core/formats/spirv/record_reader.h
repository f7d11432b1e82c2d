// Reads a DebugDeclare or DebugValue.
#pragma once

#include "core/formats/spirv/debug_info_reader.h"
#include "core/formats/spirv/values.h"

namespace passlens::spirv {

/// Leaves `instruction` and `value` to the caller, which knows the snapshot's instructions.
Record readRecord(const Op& op, const Module& module, const Values& values, DebugInfoReader& descriptions);

} // namespace passlens::spirv
