// What a run has written, by name.
#pragma once

#include "core/exec/numbers.h"

#include <map>
#include <optional>

namespace passlens::stepper {

struct Output {
    std::optional<Number> number; ///< Empty where what was written is undefined.
    bool isUnchanged = false;     ///< It is what the buffer held anyway.
    Unmodelled unmodelled = Unmodelled::No;

    static Output of(const Cell& cell, Numeric type);
    /// "0.5", "undefined", "0.5 (not modelled)"
    [[nodiscard]] std::string text() const;
};

using Outputs = std::map<std::string, Output>;

/// The first output that differs, as in "color.x is 0.5, not 1.0"; empty if they agree.
std::string differenceBetween(const Outputs& expected, const Outputs& actual);

} // namespace passlens::stepper
