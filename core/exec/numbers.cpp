#include "core/exec/numbers.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>

namespace passlens::stepper {
namespace {

using Kind = Numeric::Kind;

constexpr std::uint64_t kHalfSign = 0x8000;
constexpr std::uint64_t kHalfInfinity = 0x7c00;

double fromHalf(std::uint64_t bits) {
    const auto exponent = static_cast<int>((bits & kHalfInfinity) >> 10U);
    const auto fraction = static_cast<double>(bits & 0x3ffU);
    double size = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25);
    if (exponent == 31)
        size = fraction == 0 ? INFINITY : NAN;
    return (bits & kHalfSign) != 0 ? -size : size;
}

std::uint64_t toHalf(double value) {
    const std::uint64_t sign = std::signbit(value) ? kHalfSign : 0;
    if (!std::isfinite(value))
        return sign | kHalfInfinity | (std::isnan(value) ? 0x200U : 0);
    // A fraction that rounds up to 2048 carries into the exponent by itself.
    const int exponent = value == 0 ? -14 : std::max(std::ilogb(value), -14);
    const auto fraction = static_cast<std::uint64_t>(std::nearbyint(std::ldexp(std::abs(value), 10 - exponent)));
    return sign | std::min(kHalfInfinity, (static_cast<std::uint64_t>(exponent + 14) << 10U) + fraction);
}

constexpr auto kReasons = std::to_array<std::pair<std::string_view, std::string_view>>(
    {{"", ""},
     {"ended-invocation", "another invocation whose run ended early"},
     {"inactive-lane", "a lane that is not active"},
     {"matrix-distribution", "how a cooperative matrix is spread over the lanes"},
     {"clock", "a clock"},
     {"missing-shader", "a hit, miss or callable shader that was not run"},
     {"divergent-barrier", "a barrier that only some invocations reach"},
     {"shared-out-of-bounds", "a read past the end of shared memory"},
     {"unwritten-shared-memory", "shared memory that nothing wrote"},
     {"data-race", "a data race"}});

} // namespace

std::string_view nameOf(Unmodelled reason) {
    return kReasons.at(static_cast<std::size_t>(reason)).first;
}

std::string_view describe(Unmodelled reason) {
    return kReasons.at(static_cast<std::size_t>(reason)).second;
}

Number Number::of(Numeric type, double value) {
    if (type.kind == Kind::Float && type.bits == 16)
        return {type, toHalf(value)};
    if (type.kind == Kind::Float)
        return {type, type.bits == 32 ? std::bit_cast<std::uint32_t>(static_cast<float>(value))
                                      : std::bit_cast<std::uint64_t>(value)};
    const int magnitudeBits = type.kind == Kind::Signed ? type.bits - 1 : type.bits;
    const double limit = std::ldexp(1, magnitudeBits);
    if (value >= limit)
        return {type, truncated(UINT64_MAX, magnitudeBits)};
    if (value >= 0)
        return {type, static_cast<std::uint64_t>(value)};
    const bool staysNegative = type.kind == Kind::Signed && !std::isnan(value);
    return {type, staysNegative ? truncated(static_cast<std::int64_t>(std::max(value, -limit)), type.bits) : 0};
}

double Number::value() const {
    if (type.kind == Kind::Signed)
        return static_cast<double>(signExtended(bits, type.bits));
    if (!isFloat())
        return static_cast<double>(bits);
    if (type.bits == 16)
        return fromHalf(bits);
    return type.bits == 32 ? std::bit_cast<float>(static_cast<std::uint32_t>(bits)) : std::bit_cast<double>(bits);
}

std::string Number::text() const {
    if (type == kBool)
        return bits != 0 ? "true" : "false";
    if (!isFloat())
        return type.kind == Kind::Signed ? concat(signExtended(bits, type.bits)) : concat(bits);
    if (std::isnan(value()))
        return "nan";
    std::array<char, 32> digits{};
    char* const last = digits.data() + digits.size();
    const std::string text(digits.data(), type.bits == 64
                                              ? std::to_chars(digits.data(), last, value()).ptr
                                              : std::to_chars(digits.data(), last, static_cast<float>(value())).ptr);
    return text.find_first_of(".en") == std::string::npos ? text + ".0" : text;
}

bool nearlyEqual(const Number& one, const Number& other) {
    if (!one.isFloat() && !other.isFloat()) {
        const unsigned width = std::min(one.type.bits, other.type.bits);
        return width == 1 ? (one.bits != 0) == (other.bits != 0)
                          : truncated(one.bits, width) == truncated(other.bits, width);
    }
    const double first = one.value();
    const double second = other.value();
    if (!std::isfinite(first) || !std::isfinite(second))
        return first == second || (std::isnan(first) && std::isnan(second));
    const double tolerance = one.type == kHalf || other.type == kHalf ? 2e-2 : 5e-4;
    return std::abs(first - second) <= tolerance * std::max({std::abs(first), std::abs(second), 0.02});
}

} // namespace passlens::stepper
