// Any LLVM module into the model, with DXC's conventions where it is DXC's.
#pragma once

#include "core/formats/dxil/container.h"
#include "core/formats/llvm/module.h"

namespace passlens::dxil {

/// `sources` stand in for the module's own, which a PDB blanks out.
Snapshot read(const ir::Module& module, bool verify, const EmbeddedSources& sources = {});

} // namespace passlens::dxil
