// The parts of a plan of repairs that add to SPIR-V's debug info, or correct it.
#pragma once

#include "core/formats/spirv/module_editor.h"
#include "core/model/edit.h"

namespace passlens::spirv {

/// What the indexes of a plan stand for in the module that is being edited.
struct PlanIds {
    std::vector<Entries::iterator> instructions;
    std::vector<Id> scopes;
    std::vector<Id> sites;
    std::vector<Id> variables;
};

/// `module` is the editor's. `earlier` may be null unless the plan has new variables.
void applyRestoration(ModuleEditor& editor, const Module& module, const Snapshot& snapshot, PlanIds ids,
                      const RepairPlan& repairs, const Module* earlier);

} // namespace passlens::spirv
