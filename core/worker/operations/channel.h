// The worker's way back to PassLens.
#pragma once

#include "core/worker/messages.h"

#include <functional>

namespace passlens {

/// May be called from any thread.
using Channel = std::function<void(const Message&)>;

} // namespace passlens
