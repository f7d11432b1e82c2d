// Reads function bodies: resolves line and scope markers into locations, and finds blocks, records and writes.
#pragma once

#include "core/formats/spirv/debug_info_reader.h"
#include "core/formats/spirv/values.h"

namespace passlens::spirv {

void readFunctions(const Module& module, const Values& values, DebugInfoReader& descriptions, Snapshot& snapshot);

} // namespace passlens::spirv
