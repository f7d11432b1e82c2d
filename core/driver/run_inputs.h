// The inputs that every run of a request starts from.
#pragma once

#include "core/debugger/watched_run.h"
#include "core/model/request.h"

#include <stop_token>

namespace passlens {

/// The user's values over a captured event's, placed for `first`, the first stage that can be run. Adds to `remarks`
/// which are the event's. Blocks, and throws a `UserError`.
stepper::Inputs inputsFor(const Request& request, const stepper::Runnable& first, std::vector<std::string>& remarks,
                          const std::stop_token& stop = {});

} // namespace passlens
