// The operations that depend on nothing but their operands.
#include "core/exec/numbers.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace passlens::stepper {
namespace {

using Code = Operation::Code;
using Kind = Numeric::Kind;

/// The library's `fmin` may take either zero, and the specifications put -0 below +0.
double lesser(double x, double y) {
    if (x == y)
        return std::signbit(x) ? x : y;
    return std::fmin(x, y);
}

/// glslang's HLSL front end leaves the exponent a float.
double scaled(double x, double exponent) {
    constexpr double kBeyondAnyRange = 4096;
    if (!std::isfinite(exponent))
        return x * std::exp2(exponent);
    const double whole = std::trunc(exponent);
    return std::ldexp(x * std::exp2(exponent - whole),
                      static_cast<int>(std::clamp(whole, -kBeyondAnyRange, kBeyondAnyRange)));
}

/// Rounding an integer to a double and then to a narrower float could round twice, unless the bits that the double
/// drops leave a trace.
Number narrowed(Number integer, Numeric target) {
    constexpr std::uint64_t kDropped = 0x7ff;
    if (target.bits < 64 && std::abs(integer.value()) >= 0x1p53 && (integer.bits & kDropped) != 0)
        integer.bits = (integer.bits & ~kDropped) | (kDropped + 1);
    return Number::of(target, integer.value());
}

double onFloats(Code code, double x, double y, double z) {
    switch (code) {
    case Code::Add:
        return x + y;
    case Code::Subtract:
        return x - y;
    case Code::Multiply:
        return x * y;
    case Code::MultiplyAdd:
        return std::fma(x, y, z);
    case Code::Divide:
        return x / y;
    case Code::Remainder:
        return std::fmod(x, y);
    case Code::Min:
        return lesser(x, y);
    case Code::Max:
        return -lesser(-x, -y);
    case Code::Equal:
        return x == y ? 1 : 0;
    case Code::Less:
        return x < y ? 1 : 0;
    case Code::Floor:
        return std::floor(x);
    case Code::Truncate:
        return std::trunc(x);
    case Code::RoundToEven:
        return std::nearbyint(x);
    case Code::Sqrt:
        return std::sqrt(x);
    case Code::Exp:
        return std::exp(x);
    case Code::Log:
        return std::log(x);
    case Code::Scale:
        return scaled(x, y);
    case Code::Exp2:
        return std::exp2(x);
    case Code::Log2:
        return std::log2(x);
    case Code::Power:
        return x < 0 ? NAN : std::pow(x, y); // GPUs go through the logarithm.
    case Code::Exponent:
        return x == 0 || !std::isfinite(x) ? 0 : std::ilogb(x) + 1;
    case Code::Sin:
        return std::sin(x);
    case Code::Cos:
        return std::cos(x);
    case Code::Tan:
        return std::tan(x);
    case Code::Asin:
        return std::asin(x);
    case Code::Acos:
        return std::acos(x);
    case Code::Atan2:
        return std::atan2(x, y);
    case Code::Sinh:
        return std::sinh(x);
    case Code::Cosh:
        return std::cosh(x);
    case Code::Tanh:
        return std::tanh(x);
    case Code::Asinh:
        return std::asinh(x);
    case Code::Acosh:
        return std::acosh(x);
    case Code::Atanh:
        return std::atanh(x);
    default:
        return x;
    }
}

/// Signed operands come sign-extended.
std::uint64_t highProduct(std::uint64_t x, std::uint64_t y, Numeric type) {
    if (type.bits <= 32)
        return (x * y) >> type.bits;
    const std::uint64_t low = truncated(x, 32) * truncated(y, 32);
    const std::uint64_t middle = ((x >> 32U) * truncated(y, 32)) + (low >> 32U);
    const std::uint64_t other = (truncated(x, 32) * (y >> 32U)) + truncated(middle, 32);
    const std::uint64_t high = ((x >> 32U) * (y >> 32U)) + (middle >> 32U) + (other >> 32U);
    return type.kind == Kind::Signed ? high - ((x >> 63U) * y) - ((y >> 63U) * x) : high;
}

std::uint64_t onIntegers(Code code, Numeric type, std::uint64_t a, std::uint64_t b, std::uint64_t c) {
    const bool isSigned = type.kind == Kind::Signed;
    const std::int64_t x = signExtended(a, type.bits);
    const std::int64_t y = signExtended(b, type.bits);
    const bool less = isSigned ? x < y : a < b;
    const unsigned shift = b % type.bits;
    switch (code) {
    case Code::Add:
        return a + b;
    case Code::Subtract:
        return a - b;
    case Code::Multiply:
        return a * b;
    case Code::MultiplyHigh:
        return isSigned ? highProduct(x, y, type) : highProduct(a, b, type);
    case Code::MultiplyAdd:
        return (a * b) + c;
    case Code::Divide:
        if (isSigned)
            return y == -1 ? 0 - a : x / y;
        return a / b;
    case Code::Remainder:
        if (isSigned)
            return y == -1 ? 0 : x % y;
        return a % b;
    case Code::Min:
        return less ? a : b;
    case Code::Max:
        return less ? b : a;
    case Code::Equal:
        return a == b ? 1 : 0;
    case Code::Less:
        return less ? 1 : 0;
    case Code::And:
        return a & b;
    case Code::Or:
        return a | b;
    case Code::Xor:
        return a ^ b;
    case Code::ShiftLeft:
        return a << shift;
    case Code::ShiftRight:
        return isSigned ? x >> shift : a >> shift;
    case Code::CountBits:
        return std::popcount(a);
    case Code::LowestBit:
        return a == 0 ? UINT64_MAX : std::countr_zero(a);
    case Code::HighestBit:
        return std::uint64_t{0} + std::bit_width(isSigned && x < 0 ? ~static_cast<std::uint64_t>(x) : a) - 1;
    case Code::ReverseBits: {
        std::uint64_t reversed = 0;
        for (unsigned bit = 0; bit < type.bits; ++bit)
            reversed = (reversed << 1U) | ((a >> bit) & 1U);
        return reversed;
    }
    default:
        return isSigned ? x : a;
    }
}

Cell move(const Operation& operation, const Cell& pointer, const Cell& index) {
    Address address = Address::of(pointer.bits);
    const std::int64_t steps = signExtended(index.bits, operation.from.bits);
    const bool leaves = address.offset == Address::kOutOfBounds || !std::in_range<std::int32_t>(steps) ||
                        (operation.detail != 0 && (steps < 0 || std::cmp_greater_equal(steps, operation.detail)));
    const std::int64_t offset = leaves ? -1 : address.offset + (steps * operation.c);
    if (leaves || (operation.code == Code::Offset ? !std::in_range<std::uint32_t>(offset)
                                                  : address.binding + (steps * operation.c) >= Address::kMostBindings))
        address.offset = Address::kOutOfBounds;
    else if (operation.code == Code::Offset)
        address.offset = offset;
    else
        address.binding += steps * operation.c;
    return defined(address.bits());
}

Cell combine(const Operation& operation, const Cell& a, const Cell& b, const Cell& c) {
    const auto& [code, type, from, result, first, second, third, detail] = operation;
    if (!a.isDefined() || !b.isDefined() || !c.isDefined()) {
        // One operand can settle these, and optimisers rely on that.
        const std::uint64_t settling = code == Code::And ? 0 : truncated(UINT64_MAX, type.bits);
        const bool isSettled = (code == Code::And || code == Code::Or) &&
                               ((a.isDefined() && a.bits == settling) || (b.isDefined() && b.bits == settling));
        return isSettled ? defined(settling) : kUndefined;
    }
    if (code == Code::Offset || code == Code::Binding)
        return move(operation, a, b);
    if (code == Code::Convert && from.kind != Kind::Float && type.kind == Kind::Float)
        return defined(narrowed({from, a.bits}, type).bits);
    if (from.kind == Kind::Float)
        return defined(Number::of(type, onFloats(code, Number{from, a.bits}.value(), Number{from, b.bits}.value(),
                                                 Number{from, c.bits}.value()))
                           .bits);
    if ((code == Code::Divide || code == Code::Remainder) && b.bits == 0)
        return kUndefined;
    return defined(truncated(onIntegers(code, from, a.bits, b.bits, c.bits), type.bits));
}

} // namespace

Cell evaluate(const Operation& operation, const Cell& a, const Cell& b, const Cell& c) {
    if (operation.code == Code::Select) {
        Cell chosen = a.bits != 0 ? b : c;
        chosen.mark(a.unmodelled);
        return a.isDefined() && chosen.isDefined() ? chosen : kUndefined;
    }
    Cell result = combine(operation, a, b, c);
    result.unmodelled = std::max({a.unmodelled, b.unmodelled, c.unmodelled});
    // `isInside && tile[i] > 0` is false whatever the tile holds.
    const auto isFalse = [](const Cell& cell) {
        return cell.isDefined() && cell.bits == 0 && cell.unmodelled == Unmodelled::No;
    };
    if (result.unmodelled != Unmodelled::No && operation.code == Code::And && (isFalse(a) || isFalse(b)))
        result.unmodelled = Unmodelled::No;
    return result;
}

} // namespace passlens::stepper
