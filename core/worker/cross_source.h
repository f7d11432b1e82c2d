// One stage as HLSL, GLSL or MSL, made in the worker.
#pragma once

#include "core/model/request.h"
#include "core/model/snapshot.h"

#include <stop_token>

namespace passlens {

struct CrossSource {
    std::string text;
    std::string whyNot; ///< Why there is no text.
};

/// Blocks.
CrossSource crossSourceOf(const Snapshot& snapshot, const std::string& language, const std::stop_token& stop = {});

} // namespace passlens
