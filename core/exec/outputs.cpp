#include "core/exec/outputs.h"

#include <cmath>

namespace passlens::stepper {
namespace {

/// A buffer of words may hold floats.
bool agree(const Number& one, const Number& other) {
    const Number first{kFloat, one.bits};
    const Number second{kFloat, other.bits};
    return nearlyEqual(one, other) ||
           (one.type == kUint && std::abs(first.value()) > 1e-3 && nearlyEqual(first, second));
}

} // namespace

Output Output::of(const Cell& cell, Numeric type) {
    return {cell.isDefined() ? std::optional(Number{type, cell.bits}) : std::nullopt, false, cell.unmodelled};
}

std::string Output::text() const {
    return number ? number->text() + (unmodelled == Unmodelled::No ? "" : " (not modelled)") : "undefined";
}

std::string differenceBetween(const Outputs& expected, const Outputs& actual) {
    for (const auto& [name, output] : expected) {
        const auto other = actual.find(name);
        if (!output.number || output.unmodelled != Unmodelled::No ||
            (other == actual.end() ? output.isUnchanged : other->second.unmodelled != Unmodelled::No))
            continue;
        const std::optional<Number> number = other == actual.end() ? std::nullopt : other->second.number;
        if (!number || !agree(*output.number, *number))
            return concat(name, " is ", number ? number->text() : "not set", ", not ", output.number->text());
    }
    // Where the first run left an output unset, a pass may put anything.
    return {};
}

} // namespace passlens::stepper
