// Chains of debug metadata that never end. LLVM's verifier and passes follow them for ever.
#pragma once

#include "core/formats/llvm/module.h"

namespace passlens::ir {

/// Throws a `FormatError` if a scope lies in itself, a call is inlined at itself, or a type is derived from itself.
void refuseEndlessChains(const llvm::Module& module);

} // namespace passlens::ir
