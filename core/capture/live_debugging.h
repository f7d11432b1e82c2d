// Has the installed RenderDoc debug a stage.
#pragma once

#include "core/debugger/recording.h"
#include "core/debugger/watched_run.h"
#include "core/model/request.h"

#include <stop_token>

namespace passlens::capture {

/// Uses the capture that `request` names, if that has this module and these inputs, and otherwise makes one. A device
/// cannot be given seeded textures, so each becomes one colour in `inputs`. Blocks. A failure is in the result.
std::shared_ptr<const stepper::Recording> recordInRenderDoc(const Request& request, const stepper::Runnable& runnable,
                                                            stepper::Inputs& inputs, const std::stop_token& stop);

} // namespace passlens::capture
