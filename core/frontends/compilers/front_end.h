// The compilers behind one interface. They run in the worker, in the compilation's own working folder.
#pragma once

#include "core/worker/context/context.h"

#include <array>

namespace passlens {

inline constexpr std::string_view kWhereDxcIs =
    "install the Vulkan SDK, or a release from github.com/microsoft/DirectXShaderCompiler, and put dxc on PATH or name "
    "it with --dxc";

/// Each function throws a `UserError` with the compiler's errors.
struct FrontEnd {
    std::string_view name; ///< As modules and tools give it.
    /// The compiler, if it is there and this source is for it. `producer` is the one that the command names, or that
    /// made the module that is being recompiled.
    std::optional<Tool> (*find)(const Request& request, const EntryPoint& entry, const std::string& producer);
    /// Sets the target, and adds the arguments that full debug info needs.
    void (*prepare)(Compilation& compilation, const Request& request, const WorkerContext& context);
    std::string (*preprocess)(const Compilation& compilation, const WorkerContext& context);
    Snapshot (*compile)(const Compile& operation, const WorkerContext& context);
    /// Null unless `prepare` may set `runsItsOwnPasses`.
    PassesEnded (*runPasses)(const RunCompilersPasses& operation, const WorkerContext& context) = nullptr;
};

FrontEnd dxcFrontEnd();
FrontEnd glslangFrontEnd();
FrontEnd slangFrontEnd();

/// Whether slangc is to compile it, which must be known before its arguments are read.
bool isForSlang(const Request& request, const std::string& producer);
/// Throws a `UserError` unless a compiler's program has succeeded.
void requireSuccess(const Compilation& compilation, const Outcome& outcome);
/// Runs the compiler's program with `-o` added, and gives the SPIR-V that it wrote. Throws a `UserError`.
std::string spirvFromProgram(const Compilation& compilation, std::vector<std::string> arguments,
                             const WorkerContext& context);

/// In the order in which they are tried. The last takes whatever the others do not.
inline std::span<const FrontEnd> allFrontEnds() {
    static const std::array kFrontEnds{slangFrontEnd(), dxcFrontEnd(), glslangFrontEnd()};
    return kFrontEnds;
}

} // namespace passlens
