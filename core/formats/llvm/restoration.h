// The parts of a plan of repairs that add to LLVM's debug info.
#pragma once

#include "core/formats/llvm/module.h"
#include "core/model/edit.h"

namespace passlens::ir {

/// `origins` has the plan's new sites too. `earlier` is a neighbour of `module`, and may be null unless the plan has
/// new variables.
void applyRestoration(Module& module, const Origins& given, const RepairPlan& repairs, const Module* earlier);

/// The reader saw these as constant. They belong to the module that is being repaired.
template <typename T>
T* objectAt(const std::vector<const void*>& origins, Index index) {
    return index == kNone ? nullptr : static_cast<T*>(const_cast<void*>(origins[index]));
}

} // namespace passlens::ir
