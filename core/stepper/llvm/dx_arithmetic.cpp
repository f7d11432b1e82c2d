// The operations of dx.op that touch no resource. The wave has one lane.
#include "core/dxil/tuples.h"
#include "core/model/keywords.h"
#include "core/stepper/formulas.h"
#include "core/stepper/llvm/ir_values.h"

#include <llvm/IR/Instructions.h>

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
                                                                        {"FMad", {Code::MultiplyAdd, Float}},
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

const std::map<std::string_view, Formula> kFormulas{
    {"FAbs", [](const Terms& x) { return absolute(x[0]); }},
    {"Saturate", [](const Terms& x) { return clamp(x[0], x[0].like(0), x[0].like(1)); }},
    {"IsNaN", [](const Terms& x) { return isNan(x[0]); }},
    {"IsInf", [](const Terms& x) { return isInfinite(x[0]); }},
    {"IsFinite", [](const Terms& x) { return ~(isNan(x[0]) | isInfinite(x[0])); }},
    {"Atan", [](const Terms& x) { return x[0].apply(Code::Atan2, x[0].like(1)); }},
    {"Frc", [](const Terms& x) { return x[0] - x[0].apply(Code::Floor); }},
    {"Rsqrt", [](const Terms& x) { return x[0].like(1) / x[0].apply(Code::Sqrt); }},
    {"Round_pi", [](const Terms& x) { return ceiling(x[0]); }},
    {"FirstbitHi", [](const Terms& x) { return firstBitFromTop(x[0]); }},
    {"FirstbitSHi", [](const Terms& x) { return firstBitFromTop(x[0].asSigned()); }},
    {"Ibfe", [](const Terms& x) { return extractField(x.at(2).asSigned(), x[1], x[0]); }},
    {"Ubfe", [](const Terms& x) { return extractField(x.at(2), x[1], x[0]); }},
    {"Bfi", [](const Terms& x) { return insertField(x.at(3), x[2], x[1], x[0]); }},
    {"MakeDouble", [](const Terms& x) { return reinterpret(x, {Float, 64}).at(0); }},
    {"LegacyF32ToF16", [](const Terms& x) { return x[0].to(kHalf).asUnsigned(); }},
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

std::optional<Terms> lowerDxArithmetic(IrValues& values, const llvm::CallInst& call, std::string_view name) {
    Builder& builder = values.builder;
    const std::vector<const llvm::Value*> operands(call.arg_begin() + 1, call.arg_end());
    const auto each = [&](const Formula& formula) {
        const Numeric result = numericOf(*call.getType()->getScalarType());
        return forEachComponent(values, operands, [&](const Terms& x) { return formula(x).to(result); });
    };
    if (const auto plain = kPlain.find(name); plain != kPlain.end())
        return each([&](Terms x) {
            x.resize(3);
            return x[0].as(plain->second.second).apply(plain->second.first, x[1], x[2]);
        });
    if (const auto formula = kFormulas.find(name); formula != kFormulas.end())
        return each(formula->second);
    if (isAmong(name, " WaveAnyTrue WaveAllTrue WaveReadLaneAt WaveReadLaneFirst WaveActiveOp WaveActiveBit "
                      "WaveAllBitCount QuadReadLaneAt QuadOp QuadVote "))
        return each([](const Terms& x) { return x[0]; });
    if (name == "WavePrefixOp")
        return each([&](const Terms& x) { return x[0].like(dxil::numberOf(operands.at(1)) == 1 ? 1 : 0); });
    if (name.starts_with("Bitcast") || name == "SplitDouble")
        return reinterpret(values.terms(operands.at(0)), name == "SplitDouble" ? kUint : numericOf(*call.getType()));
    if (isAmong(name, " Dot2 Dot3 Dot4 FDot ")) {
        Terms all;
        for (const llvm::Value* operand : operands)
            std::ranges::copy(values.terms(operand), std::back_inserter(all));
        return Terms{dot(std::span(all).first(all.size() / 2), std::span(all).subspan(all.size() / 2))};
    }
    if (name == "WaveActiveBallot") {
        const Term zero = builder.constant(kUint, 0);
        return Terms{values.scalar(operands.at(0)).to(kUint), zero, zero, zero};
    }
    const bool isOne = isAmong(name, " WaveIsFirstLane WaveGetLaneCount WaveActiveAllEqual CheckAccessFullyMapped ");
    if (isOne || name.starts_with("Deriv") ||
        isAmong(name, " WaveGetLaneIndex WavePrefixBitCount IsHelperLane CalculateLOD "))
        return Terms(values.terms(&call).size(), builder.constant(kUint, isOne ? 1 : 0));
    if (name == "Discard")
        builder.emit({.code = Code::DiscardIf, .a = values.scalar(operands.at(0)).place});
    return name == "Discard" || name.starts_with("Barrier") ? std::optional(Terms{}) : std::nullopt;
}

} // namespace passlens::stepper
