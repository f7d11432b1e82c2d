// DXIL, DXC's high-level IR, and the LLVM instructions in them, into an `Executable`. For the worker only.
#pragma once

#include "core/formats/llvm/module.h"
#include "core/model/executable.h"

namespace passlens::stepper {

/// DXC writes down a shader's resources and signatures last, so an earlier stage borrows those of `described`: the
/// finished shader or, for a stage from before dxilgen, the front end's output.
/// A library starts at the entry point of that name, or at its first if there is none.
Executable lowerIr(const ir::Module& module, const ir::Module& described, std::string_view entry = {});

} // namespace passlens::stepper
