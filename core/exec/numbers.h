// Numbers of any width as bits, and what is known about them during a run.
#pragma once

#include "core/model/executable.h"

namespace passlens::stepper {

/// Why a number may not be the one that a GPU would have. Of two reasons, the later stands for both.
enum class Unmodelled : std::uint8_t {
    No,
    EndedInvocation,
    InactiveLane,
    MatrixDistribution,
    Clock,
    MissingShader,
    DivergentBarrier,
    SharedOutOfBounds,
    UnwrittenShared,
    DataRace,
};

/// "data-race"
std::string_view nameOf(Unmodelled reason);
/// What the number rests on: "a data race".
std::string_view describe(Unmodelled reason);

struct Cell {
    enum class State : std::uint8_t { NotRun, Undefined, Defined };
    std::uint64_t bits = 0; ///< Zero above its type's width.
    State state = State::NotRun;
    Unmodelled unmodelled = Unmodelled::No;

    [[nodiscard]] bool isDefined() const { return state == State::Defined; }
    void mark(Unmodelled reason) { unmodelled = reason > unmodelled ? reason : unmodelled; }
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

/// A zero that lets the run go on, and that nothing may be concluded from.
constexpr Cell placeholder(Unmodelled reason) {
    return {0, Cell::State::Defined, reason};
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

struct NamedNumber {
    std::string name;
    Number number;
};

/// Integers must be equal. Floats may differ by as much as folding and reordering could make them.
bool nearlyEqual(const Number& one, const Number& other);

/// A place in memory, as a register holds it.
struct Address {
    static constexpr std::uint32_t kOutOfBounds = UINT32_MAX;
    static constexpr std::uint32_t kMostObjects = 1U << 18U;
    /// Set in a buffer device address while it is used, so that no number is taken for an object's address.
    static constexpr std::uint64_t kDeviceBit = std::uint64_t{1} << 63U;
    static constexpr std::uint32_t kMostBindings = 1U << 12U;
    std::uint32_t object = 0;
    std::uint32_t binding = 0;
    std::uint32_t offset = 0;

    // Objects count from 1 in the bits, so that null names none.
    static constexpr Address of(std::uint64_t bits) {
        return {static_cast<std::uint32_t>(bits >> 44U) - 1, static_cast<std::uint32_t>(bits >> 32U) % kMostBindings,
                static_cast<std::uint32_t>(bits)};
    }
    [[nodiscard]] constexpr bool isOnDevice() const { return (bits() & kDeviceBit) != 0; }
    [[nodiscard]] constexpr std::uint64_t bits() const {
        return (std::uint64_t{object + 1} << 44U) | (std::uint64_t{binding} << 32U) | offset;
    }
};

/// The result of an operation from `Add` to `Binding`. It is undefined if it depends on anything that is.
Cell evaluate(const Operation& operation, const Cell& a, const Cell& b, const Cell& c);

} // namespace passlens::stepper
