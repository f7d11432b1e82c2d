// The replay of DXC's DXIL passes. DXC cannot print whole modules between them, but dxopt can.
#pragma once

#include "core/frontends/compilers/front_end.h"

namespace passlens {

/// The stage that stands for passes that could not be shown one by one.
inline constexpr std::string_view kAllDxcPasses = "DXC's passes";

/// DXC's own text of LLVM IR. Throws a `FormatError`.
Snapshot readDxcIr(const std::string& text, const std::string& dxc, const WorkerContext& context);
/// Sends a stage for each of the passes that `command` would run. `printedStages` is whether all were shown.
PassesEnded replayDxilPasses(const RunCompilersPasses& operation, std::vector<std::string> command,
                             const WorkerContext& context);

} // namespace passlens
