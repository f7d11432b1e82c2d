// Whole runs, through the real worker.
#pragma once

#include "core/driver/driver.h"
#include "tests/support/modules.h"

namespace passlens::test {

/// Throws the message if the input is refused.
inline Trace traceFor(const Request& request) {
    InspectionResult result = inspect(request);
    if (const auto* failure = std::get_if<Failure>(&result))
        throw std::runtime_error(failure->error.message);
    return std::move(std::get<Inspection>(result).trace);
}

inline Trace traceOf(const std::string& input, const std::string& passes = {}) {
    return traceFor(Request{.input = input, .passes = passes});
}

/// The message, or "accepted".
inline std::string errorFor(const Request& request) {
    const InspectionResult result = inspect(request);
    return std::holds_alternative<Failure>(result) ? std::get<Failure>(result).error.message : "accepted";
}

inline std::vector<Finding> withSeverity(std::vector<Finding> findings, Severity severity) {
    std::erase_if(findings, [severity](const Finding& finding) { return finding.severity != severity; });
    return findings;
}

} // namespace passlens::test
