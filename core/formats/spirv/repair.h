// Carries out a plan of repairs on SPIR-V, and those repairs that only this format needs.
#pragma once

#include "core/formats/spirv/module_editor.h"
#include "core/model/edit.h"

namespace passlens::spirv {

/// `module`, `snapshot` and `origins` are the editor's. `earlier` has the plan's new variables.
void applyRepairs(ModuleEditor& editor, const Module& module, const Snapshot& snapshot, const Origins& origins,
                  const RepairPlan& repairs, const Module* earlier = nullptr);
/// Gives a variable whose type or storage is undefined an opaque type, or no storage.
void repairDescriptions(ModuleEditor& editor, const Snapshot& snapshot, const Origins& origins, Edits& edits);
/// Moves records and function links to the nearest place that the format allows, and removes a repeated link.
void settleRecords(ModuleEditor& editor);
/// spirv-opt leaves them where it has removed the memory that a record named.
void replaceUndefinedPointers(ModuleEditor& editor, const Module& module, Edits& edits);
/// Whether this part of the listing is a line or scope marker with an undefined operand, which the editor leaves out.
bool isDanglingMarker(const Module& module, TextSpan text);
/// Ties `function`, whose entry block starts at `label`, to its description.
void linkFunction(ModuleEditor& editor, Entries::iterator label, Id description, Id function);
/// From the record on, its piece is optimised out.
void emptyRecord(ModuleEditor& editor, Entry& record);

} // namespace passlens::spirv
