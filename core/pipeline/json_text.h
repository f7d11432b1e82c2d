// JSON that a user brings.
#pragma once

#include "core/model/basics.h"

#include <nlohmann/json.hpp>

namespace passlens {

/// Throws a `json::exception`, also for nesting that would overflow the stack of whatever copies or prints it.
inline nlohmann::json parseJson(std::string_view text) {
    static constexpr int kDeepest = 64;
    return nlohmann::json::parse(text, [](int depth, nlohmann::json::parse_event_t, const nlohmann::json&) {
        if (depth > kDeepest)
            throw nlohmann::json::other_error::create(0, concat("it is nested more than ", kDeepest, " deep"), nullptr);
        return true;
    });
}

/// Without the library's number for it.
inline std::string_view causeOf(const nlohmann::json::exception& error) {
    const std::string_view message = error.what();
    return message.substr(message.find(']') + 2);
}

} // namespace passlens
