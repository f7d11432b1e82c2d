// What a captured event gave its shader.
#pragma once

#include "core/exec/inputs.h"
#include "core/model/request.h"

#include <stop_token>

namespace passlens::capture {

/// Adds it to `inputs`, where the user has not given the same. They may choose the thread, the vertex or the pixel.
/// Returns sentences on what is real and what stays seeded. Blocks.
std::vector<std::string> addCapturedInputs(stepper::Inputs& inputs, const Request& request,
                                           const Executable& executable, const std::stop_token& stop);

} // namespace passlens::capture
