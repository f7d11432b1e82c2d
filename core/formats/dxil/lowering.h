// Today's debug info, reduced to what LLVM 3.7 can say and then spelt as 3.7 spells it.
#pragma once

#include "core/formats/dxil/container.h"
#include "core/formats/llvm/module.h"
#include "core/model/edit.h"

namespace llvm {
class Constant;
class Metadata;
} // namespace llvm

namespace passlens::dxil {

/// All that is lost is lost here. The module is still one of today's, so it can be read and checked as a stage.
void reduceDebugInfo(ir::Module& module, Edits& edits);
/// Puts source text where DXC keeps it, unless the module has it there. With no files, takes it out.
void setSources(ir::Module& module, const EmbeddedSources& sources);

/// The links that ran the other way in 3.7.
struct LegacyLinks {
    std::map<const llvm::Metadata*, llvm::Metadata*> subprogramsOfUnit;
    std::map<const llvm::Metadata*, llvm::Constant*> described; ///< The function or global of a description.
};

/// Turns the records of a reduced module into calls with 3.7's operators. Only the writer can use it afterwards.
LegacyLinks spellDebugInfo(ir::Module& module);

} // namespace passlens::dxil
