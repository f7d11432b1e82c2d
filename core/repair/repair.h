// Better debug info for the same code. What to do is decided on the model, for every format alike.
#pragma once

#include "core/formats/llvm/module.h"
#include "core/formats/spirv/module.h"
#include "core/model/edit.h"
#include "core/repair/record_history.h"

namespace passlens::convert {

/// The last stage of `history` is the module. Neither changes anything unless it adds to `edits`.
spirv::Words repair(const spirv::Module& module, const RecordHistory& history, Edits& edits);
void repair(ir::Module& module, const RecordHistory& history, Edits& edits);

/// For an emitter's own output: takes back each record that is false, and separates clones.
RepairPlan planRetractions(const StageAnalysis& stage);

} // namespace passlens::convert
