// The worker's side of each operation. They throw a `UserError`, or a `FormatError` whose file the caller names.
#pragma once

#include "core/worker/context/context.h"

namespace passlens {

// inputs.cpp
OpenInput::Result perform(OpenInput operation, const WorkerContext& context);
LoadModule::Result perform(LoadModule operation, const WorkerContext& context);
Snapshot perform(const ReadModule& operation, const WorkerContext& context);
PassesEnded perform(const ReadPassLog& operation, const WorkerContext& context);
// compiling.cpp
Compilation perform(const ResolveSource& operation, const WorkerContext& context);
std::string perform(const ExpandSource& operation, const WorkerContext& context);
Snapshot perform(const Compile& operation, const WorkerContext& context);
PassesEnded perform(const RunCompilersPasses& operation, const WorkerContext& context);
// passes.cpp
PassesEnded perform(const RunPasses& operation, const WorkerContext& context);
// editing.cpp
Repair::Result perform(Repair operation, const WorkerContext& context);
Done perform(const EditModule& operation, const WorkerContext& context);
// targets.cpp
Executable perform(const Lower& operation, const WorkerContext& context);
std::string perform(const CrossCompile& operation, const WorkerContext& context);
std::string perform(const WriteBitcode& operation, const WorkerContext& context);
GeneratedFile perform(const WriteDxil& operation, const WorkerContext& context);
std::string perform(const FindPassesBeforeBackEnd& operation, const WorkerContext& context);
Done perform(const RunSpirvBackEnd& operation, const WorkerContext& context);
// renderdoc.cpp
AskRenderDoc::Result perform(const AskRenderDoc& operation, const WorkerContext& context);
Outcome perform(const MakeCapture& operation, const WorkerContext& context);

} // namespace passlens
