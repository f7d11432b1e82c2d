// Reads function bodies: blocks, instructions, records and writes.
#pragma once

#include "core/formats/llvm/debug_info_reader.h"
#include "core/formats/llvm/listing.h"
#include "core/formats/llvm/reader.h"

namespace passlens::ir {

void readFunctions(const Module& module, const Listing& listing, const Conventions& conventions,
                   DebugInfoReader& descriptions, Snapshot& snapshot);

} // namespace passlens::ir
