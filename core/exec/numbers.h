// Numbers of any width as bits, and what is known about them during a run.
#pragma once

#include "core/model/executable.h"

namespace passlens::stepper {

struct Cell {
    enum class State : std::uint8_t { NotRun, Undefined, Defined };
    std::uint64_t bits = 0; ///< Zero above its type's width.
    State state = State::NotRun;

    [[nodiscard]] bool isDefined() const { return state == State::Defined; }
};

inline constexpr Cell kUndefined{0, Cell::State::Undefined};
constexpr Cell defined(std::uint64_t bits) {
    return {bits, Cell::State::Defined};
}

constexpr std::uint64_t truncated(std::uint64_t bits, unsigned width) {
    return width >= 64 ? bits : bits & ((std::uint64_t{1} << width) - 1);
}
constexpr std::int64_t signExtended(std::uint64_t bits, unsigned width) {
    return static_cast<std::int64_t>(bits << (64 - width)) >> (64 - width);
}

struct Number {
    Numeric type;
    std::uint64_t bits = 0;
    bool operator==(const Number&) const = default;

    /// Rounds to nearest for a float. For an integer it truncates and saturates.
    static Number of(Numeric type, double value);
    [[nodiscard]] double value() const;
    [[nodiscard]] bool isFloat() const { return type.kind == Numeric::Kind::Float; }
    /// "0.25", "1.0", "-3", "true"
    [[nodiscard]] std::string text() const;
};

/// Integers must be equal. Floats may differ by as much as folding and reordering could make them.
bool nearlyEqual(const Number& one, const Number& other);

/// A place in memory, as a register holds it.
struct Address {
    static constexpr std::uint32_t kOutOfBounds = UINT32_MAX;
    static constexpr std::uint32_t kMostObjects = 1U << 20U;
    static constexpr std::uint32_t kMostBindings = 1U << 12U;
    std::uint32_t object = 0;
    std::uint32_t binding = 0;
    std::uint32_t offset = 0;

    // Objects count from 1 in the bits, so that null names none.
    static constexpr Address of(std::uint64_t bits) {
        return {static_cast<std::uint32_t>(bits >> 44U) - 1, static_cast<std::uint32_t>(bits >> 32U) % kMostBindings,
                static_cast<std::uint32_t>(bits)};
    }
    [[nodiscard]] constexpr std::uint64_t bits() const {
        return (std::uint64_t{object + 1} << 44U) | (std::uint64_t{binding} << 32U) | offset;
    }
};

/// The result of an operation from `Add` to `Binding`. It is undefined if it depends on anything that is.
Cell evaluate(const Operation& operation, const Cell& a, const Cell& b, const Cell& c);

} // namespace passlens::stepper
