// Runs a new-pass-manager pipeline, and says when a pass has changed the module.
#pragma once

#include "core/formats/llvm/module.h"

#include <functional>

namespace passlens::ir {

struct PassListener {
    /// Called once the pipeline is known to be sound, before any pass.
    std::function<void()> ready;
    std::function<void(const std::string& pass)> starting;
    /// `subject` is the function that a function or loop pass ran on.
    std::function<void(const std::string& pass, const std::string& subject)> changed;
};

/// Throws a `FormatError` for code so invalid that passes would crash on it.
void requireValidCode(const Module& module);
/// Throws that too, and the same for an unknown pass.
/// Beside LLVM's passes there is clone-function=NAME.
void runPasses(Module& module, const std::string& pipeline, const PassListener& listener,
               const std::vector<std::string>& without = {});

} // namespace passlens::ir
