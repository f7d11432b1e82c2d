// Reads a debug record: a declare, a value or an assignment.
#pragma once

#include "core/formats/llvm/debug_info_reader.h"
#include "core/formats/llvm/reader.h"

namespace llvm {
class DbgVariableRecord;
}

namespace passlens::ir {

struct ReadRecord {
    Record record;                            ///< Without `instruction` and `value`, which the caller knows.
    std::vector<const llvm::Value*> operands; ///< What its location is made of; none if it has none.
};

ReadRecord readRecord(const llvm::DbgVariableRecord& source, const Module& module, DebugInfoReader& descriptions,
                      const Snapshot& snapshot, const Conventions::Namer& name);

} // namespace passlens::ir
