// The type of one number in running code.
#pragma once

#include <cstdint>

namespace passlens {

struct Numeric {
    enum class Kind : std::uint8_t { Unsigned, Signed, Float, Address };
    Kind kind = Kind::Unsigned;
    std::uint8_t bits = 32; ///< A boolean is unsigned and has 1.
    bool operator==(const Numeric&) const = default;

    [[nodiscard]] std::uint32_t bytes() const { return (bits + 7U) / 8U; }
};

inline constexpr Numeric kBool{Numeric::Kind::Unsigned, 1};
inline constexpr Numeric kUint{Numeric::Kind::Unsigned, 32};
inline constexpr Numeric kInt{Numeric::Kind::Signed, 32};
inline constexpr Numeric kHalf{Numeric::Kind::Float, 16};
inline constexpr Numeric kFloat{Numeric::Kind::Float, 32};
inline constexpr Numeric kAddress{Numeric::Kind::Address, 64};

} // namespace passlens
