// The stage that repairs a pipeline's last module.
#pragma once

#include "core/checks/inspector.h"
#include "core/driver/pipeline.h"

namespace passlens {

/// `stages` are the pipeline's so far. Blocks, and throws a `WorkerFailure` or a `FormatError`.
void addRepairStage(Pipeline& pipeline, Inspection stages, const std::stop_token& stop);

} // namespace passlens
