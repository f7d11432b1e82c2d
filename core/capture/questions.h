// What resources/renderdoc/ask_renderdoc.py is asked.
#pragma once

#include "core/model/request.h"

#include <nlohmann/json_fwd.hpp>

#include <stop_token>

namespace passlens::capture {

/// About the capture `request.input`. If RenderDoc fails, crashes or hangs, the answer has an "error", and it may have
/// "has_crashed" and "was_debugging". Throws a `UserError` if there is no RenderDoc, or once it is cancelled.
nlohmann::json ask(const Request& request, nlohmann::json job, const std::stop_token& stop);

} // namespace passlens::capture
