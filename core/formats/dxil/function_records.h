// A function's body as the records of 3.7 bitcode.
#pragma once

#include "core/formats/dxil/metadata_table.h"

namespace passlens::dxil {

struct FunctionRecords {
    std::vector<BitRecord> localMetadata;
    std::vector<BitRecord> instructions;
    std::vector<BitRecord> names;
    std::vector<BitRecord> attachments;
};

/// A function's own values are numbered after the module's, so the records are right only once both tables are
/// complete. Call this for every function to complete them, and then again.
FunctionRecords recordsOf(const llvm::Function& function, PointerTypes& pointers, ValueTable& values,
                          MetadataTable& metadata);

} // namespace passlens::dxil
