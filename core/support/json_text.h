// JSON that a user brings.
#pragma once

#include "core/model/basics.h"

#include <nlohmann/json.hpp>

namespace passlens {

/// Throws a `json::exception`, also for a key that stands twice in one object, and for nesting that would overflow the
/// stack of whatever copies or prints it.
nlohmann::json parseJson(std::string_view text);

/// Without the library's number for it.
inline std::string_view causeOf(const nlohmann::json::exception& error) {
    const std::string_view message = error.what();
    return message.substr(message.find(']') + 2);
}

} // namespace passlens
