// LLVM 3.7 bitcode, as DXC's reader takes it.
#pragma once

#include "core/formats/dxil/lowering.h"

namespace passlens::dxil {

/// Uses up the module, whose debug info must be spelt for 3.7, or stripped. Throws a `FormatError` for code that 3.7
/// has no form for.
std::string writeBitcode(llvm::Module& module, std::string_view layout, const LegacyLinks& links);

} // namespace passlens::dxil
