// Carries out a plan of repairs on LLVM IR, and clones a function as a pass should.
#pragma once

#include "core/formats/llvm/module.h"
#include "core/model/edit.h"

namespace passlens::ir {

/// `snapshot` and `origins` are those of `module`, and are out of date afterwards.
void applyRepairs(Module& module, const Snapshot& snapshot, Origins origins, const RepairPlan& repairs,
                  const Module* earlier = nullptr);

/// The function with this symbol or, failing that, the only one with this name in the source. Throws a `FormatError`.
std::string symbolOf(const Module& module, const std::string& name);
/// Adds SYMBOL.clone, with a description, blocks, variables and inlined-at chains of its own.
void cloneFunction(Module& module, const std::string& symbol);

} // namespace passlens::ir
