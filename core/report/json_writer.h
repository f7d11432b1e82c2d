// Writes JSON with keys in the order given, so that output is the same from run to run and reads well.
#pragma once

#include "core/report/report.h"

#include <nlohmann/json.hpp>

#include <optional>

namespace passlens {

using Json = nlohmann::ordered_json;

inline constexpr int kSchemaVersion = 1;

/// An absent value is null.
inline Json orNull(const std::string& text) {
    return text.empty() ? Json() : Json(text);
}
inline Json orNull(std::uint32_t number) {
    return number == 0 ? Json() : Json(number);
}
template <typename T>
Json orNull(const std::optional<T>& value) {
    return value ? Json(*value) : Json();
}

inline Json frameJson(const Snapshot& snapshot, const StackFrame& frame) {
    return {{"function", orNull(snapshot.functionNameOf(frame.scope))},
            {"file", orNull(snapshot.pathOf(frame.at.file))},
            {"line", orNull(frame.at.line)},
            {"column", orNull(frame.at.column)},
            {"generated", snapshot.isGenerated(frame.scope)}};
}

/// The keys that need no trace.
Json findingJson(const Finding& finding);
Json leftOutJson(const std::vector<LeftOut>& leftOut);

/// Names in a module need not be valid UTF-8.
inline std::string serialise(const Json& json) {
    return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

} // namespace passlens
