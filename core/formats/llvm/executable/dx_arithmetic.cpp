// The operations of dx.op that only compute.
#include "core/exec/formulas.h"
#include "core/formats/llvm/executable/dxil_shader.h"
#include "core/model/keywords.h"

namespace passlens::stepper {
namespace {

using enum Numeric::Kind;
using Formula = std::function<Term(const Terms&)>;

const std::map<std::string_view, std::pair<Code, Numeric::Kind>> kPlain{{"Cos", {Code::Cos, Float}},
                                                                        {"Sin", {Code::Sin, Float}},
                                                                        {"Tan", {Code::Tan, Float}},
                                                                        {"Acos", {Code::Acos, Float}},
                                                                        {"Asin", {Code::Asin, Float}},
                                                                        {"Hcos", {Code::Cosh, Float}},
                                                                        {"Hsin", {Code::Sinh, Float}},
                                                                        {"Htan", {Code::Tanh, Float}},
                                                                        {"Exp", {Code::Exp2, Float}},
                                                                        {"Log", {Code::Log2, Float}},
                                                                        {"Sqrt", {Code::Sqrt, Float}},
                                                                        {"Round_ne", {Code::RoundToEven, Float}},
                                                                        {"Round_ni", {Code::Floor, Float}},
                                                                        {"Round_z", {Code::Truncate, Float}},
                                                                        {"Bfrev", {Code::ReverseBits, Unsigned}},
                                                                        {"Countbits", {Code::CountBits, Unsigned}},
                                                                        {"FirstbitLo", {Code::LowestBit, Signed}},
                                                                        {"FMax", {Code::Max, Float}},
                                                                        {"FMin", {Code::Min, Float}},
                                                                        {"IMax", {Code::Max, Signed}},
                                                                        {"IMin", {Code::Min, Signed}},
                                                                        {"UMax", {Code::Max, Unsigned}},
                                                                        {"UMin", {Code::Min, Unsigned}},
                                                                        {"Fma", {Code::MultiplyAdd, Float}},
                                                                        {"IMad", {Code::MultiplyAdd, Signed}},
                                                                        {"UMad", {Code::MultiplyAdd, Unsigned}}};

/// DXIL counts from the top.
Term firstBitFromTop(const Term& x) {
    const Term bit = x.apply(Code::HighestBit).asSigned();
    return (bit < bit.like(0)).choose(bit, bit.like(x.type.bits - 1) - bit);
}

Term dotOfBytes(const Terms& x, Numeric type) {
    std::array<Terms, 2> sides{reinterpret(Terms{x.at(1)}, type), reinterpret(Terms{x.at(2)}, type)};
    for (Terms& side : sides)
        for (Term& term : side)
            term = term.to(kInt);
    return x[0] + dot(sides[0], sides[1]);
}

/// A bit field's width and offset wrap around, as a shift does.
Term wrapped(const Term& bits) {
    return bits & bits.like(bits.type.bits - 1);
}

/// It stays below 1, to which a small negative number would round.
Term fraction(const Term& x) {
    const Term rest = x - x.apply(Code::Floor);
    const Term one = x.like(1).asUnsigned();
    return rest.equals(one).choose((one - one.like(1)).as(Float), rest);
}

/// Bytes of the reference that are 0 do not count.
Term maskedSumOfDifferences(const Terms& x) {
    constexpr Numeric kByte{Unsigned, 8};
    const Terms reference = reinterpret(Terms{x.at(0)}, kByte);
    const Terms source = reinterpret(Terms{x.at(1)}, kByte);
    Term sum = x.at(2);
    for (std::size_t at = 0; at < reference.size(); ++at) {
        const Term difference = absolute(reference[at].to(sum.type) - source.at(at).to(sum.type));
        sum = reference[at].equals(sum.like(0)).choose(sum, sum + difference);
    }
    return sum;
}

/// The modes are to truncate, and to clamp a signed number to an unsigned or a signed byte.
Terms packedBytes(std::uint64_t mode, Terms x) {
    for (Term& term : x) {
        if (mode != 0)
            term = clamp(term.asSigned(), term.like(mode == 1 ? 0 : INT8_MIN),
                         term.like(mode == 1 ? UINT8_MAX : INT8_MAX));
        term = term.to({Unsigned, 8});
    }
    return reinterpret(x, kUint);
}

/// IMul, UMul, UAddc, USubb and UDiv.
Terms withTwoResults(std::string_view name, const Term& x, const Term& y) {
    if (name == "IMul" || name == "UMul")
        return Terms{x.as(name == "IMul" ? Signed : Unsigned).apply(Code::MultiplyHigh, y), x * y};
    if (name == "UAddc")
        return Terms{x + y, x + y < x};
    if (name == "USubb")
        return Terms{x - y, x < y};
    const Term isByZero = y.equals(y.like(0));
    return Terms{isByZero.choose(x.like(-1), x / y), isByZero.choose(x.like(-1), x.apply(Code::Remainder, y))};
}

const std::map<std::string_view, Formula> kFormulas{
    {"FAbs", [](const Terms& x) { return absolute(x[0]); }},
    {"Saturate", [](const Terms& x) { return clamp(x[0], x[0].like(0), x[0].like(1)); }},
    {"IsNaN", [](const Terms& x) { return isNan(x[0]); }},
    {"IsInf", [](const Terms& x) { return isInfinite(x[0]); }},
    {"IsFinite", [](const Terms& x) { return ~(isNan(x[0]) | isInfinite(x[0])); }},
    {"IsNormal", [](const Terms& x) { return compare(3, absolute(x[0]), smallestNormal(x[0])) & ~isInfinite(x[0]); }},
    // Under `precise` it may not be fused, and otherwise it need not be.
    {"FMad", [](const Terms& x) { return (x[0] * x.at(1)) + x.at(2); }},
    {"Msad", maskedSumOfDifferences},
    {"Atan", [](const Terms& x) { return x[0].apply(Code::Atan2, x[0].like(1)); }},
    {"Frc", [](const Terms& x) { return fraction(x[0]); }},
    {"Rsqrt", [](const Terms& x) { return x[0].like(1) / x[0].apply(Code::Sqrt); }},
    {"Round_pi", [](const Terms& x) { return ceiling(x[0]); }},
    {"FirstbitHi", [](const Terms& x) { return firstBitFromTop(x[0]); }},
    {"FirstbitSHi", [](const Terms& x) { return firstBitFromTop(x[0].asSigned()); }},
    {"Ibfe", [](const Terms& x) { return extractField(x.at(2).asSigned(), wrapped(x[1]), wrapped(x[0])); }},
    {"Ubfe", [](const Terms& x) { return extractField(x.at(2), wrapped(x[1]), wrapped(x[0])); }},
    {"Bfi", [](const Terms& x) { return insertField(x.at(3), x[2], wrapped(x[1]), wrapped(x[0])); }},
    {"MakeDouble", [](const Terms& x) { return reinterpret(x, {Float, 64}).at(0); }},
    // Direct3D converts to a narrower float by rounding toward zero.
    {"LegacyF32ToF16", [](const Terms& x) { return rounded(x[0], kHalf, Rounding::TowardZero).asUnsigned(); }},
    {"LegacyF16ToF32", [](const Terms& x) { return reinterpret(x, kHalf).at(0); }},
    {"LegacyDoubleToFloat", [](const Terms& x) { return x[0]; }},
    {"LegacyDoubleToSInt32", [](const Terms& x) { return x[0].to(kInt); }},
    {"LegacyDoubleToUInt32", [](const Terms& x) { return x[0]; }},
    {"Dot2AddHalf",
     [](const Terms& x) {
         return x[0] + (x.at(1).to(kFloat) * x.at(3).to(kFloat)) + (x[2].to(kFloat) * x.at(4).to(kFloat));
     }},
    {"Dot4AddI8Packed", [](const Terms& x) { return dotOfBytes(x, {Signed, 8}); }},
    {"Dot4AddU8Packed", [](const Terms& x) { return dotOfBytes(x, {Unsigned, 8}); }}};

} // namespace

std::optional<Terms> lowerDxArithmetic(DxilShader& /*shader*/, const DxOperation& operation) {

    const std::string_view name = operation.name;
    const auto each = [&](const Formula& formula) {
        return forEachComponent(operation.arguments,
                                [&](const Terms& x) { return formula(x).to(operation.results.at(0)); });
    };
    if (const auto plain = kPlain.find(name); plain != kPlain.end())
        return each([&](Terms x) {
            x.resize(3);
            return x[0].as(plain->second.second).apply(plain->second.first, x[1], x[2]);
        });
    if (const auto formula = kFormulas.find(name); formula != kFormulas.end())
        return each(formula->second);
    if (name.starts_with("Bitcast") || name == "SplitDouble")
        return reinterpret(operation.arguments.at(0), operation.results.at(0));
    if (isAmong(name, " IMul UMul UAddc USubb UDiv "))
        return withTwoResults(name, operation[0], operation[1]);
    if (isAmong(name, " Dot2 Dot3 Dot4 FDot ")) {
        const Terms all = operation.scalars(0);
        return Terms{dot(std::span(all).first(all.size() / 2), std::span(all).subspan(all.size() / 2))};
    }
    if (name.starts_with("VectorReduce")) {
        Term result = operation[0];
        for (const Term& term : operation.scalars(0))
            result = name == "VectorReduceAnd" ? result & term : result | term;
        return Terms{result};
    }
    if (name == "Pack4x8")
        return packedBytes(operation.literal(0), operation.scalars(1));
    if (name == "Unpack4x8") {
        Terms bytes = reinterpret(operation.scalars(1), {operation.literal(0) == 0 ? Unsigned : Signed, 8});
        for (Term& term : bytes)
            term = term.to(operation.results.at(0));
        return bytes;
    }
    return std::nullopt;
}

} // namespace passlens::stepper
