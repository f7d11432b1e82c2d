// Better debug info for the same code. What to do is decided on the model, for every format alike.
#pragma once

#include "core/model/edit.h"
#include "core/repair/record_history.h"

namespace passlens::convert {

/// For the last stage of `history`.
RepairPlan planRepair(const RecordHistory& history);
/// For an emitter's own output: takes back each record that is false, and separates clones.
RepairPlan planRetractions(const StageAnalysis& stage);

} // namespace passlens::convert
