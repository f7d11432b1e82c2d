// The core instructions that compute on numbers, and those that rearrange composites.
#include "core/exec/formulas.h"
#include "core/formats/spirv/executable/spirv_module.h"

#include <cmath>

namespace passlens::stepper {
namespace {

using enum Numeric::Kind;

/// These work in the stated kind, whatever their operands' types say.
const std::map<Op, std::pair<Code, Numeric::Kind>> kPlain{{Op::OpIAdd, {Code::Add, Unsigned}},
                                                          {Op::OpISub, {Code::Subtract, Unsigned}},
                                                          {Op::OpIMul, {Code::Multiply, Unsigned}},
                                                          {Op::OpUDiv, {Code::Divide, Unsigned}},
                                                          {Op::OpSDiv, {Code::Divide, Signed}},
                                                          {Op::OpUMod, {Code::Remainder, Unsigned}},
                                                          {Op::OpSRem, {Code::Remainder, Signed}},
                                                          {Op::OpFAdd, {Code::Add, Float}},
                                                          {Op::OpFSub, {Code::Subtract, Float}},
                                                          {Op::OpFMul, {Code::Multiply, Float}},
                                                          {Op::OpFDiv, {Code::Divide, Float}},
                                                          {Op::OpFRem, {Code::Remainder, Float}},
                                                          {Op::OpVectorTimesScalar, {Code::Multiply, Float}},
                                                          {Op::OpMatrixTimesScalar, {Code::Multiply, Float}},
                                                          {Op::OpBitwiseAnd, {Code::And, Unsigned}},
                                                          {Op::OpBitwiseOr, {Code::Or, Unsigned}},
                                                          {Op::OpBitwiseXor, {Code::Xor, Unsigned}},
                                                          {Op::OpLogicalAnd, {Code::And, Unsigned}},
                                                          {Op::OpLogicalOr, {Code::Or, Unsigned}},
                                                          {Op::OpLogicalNotEqual, {Code::Xor, Unsigned}},
                                                          {Op::OpShiftLeftLogical, {Code::ShiftLeft, Unsigned}},
                                                          {Op::OpShiftRightLogical, {Code::ShiftRight, Unsigned}},
                                                          {Op::OpShiftRightArithmetic, {Code::ShiftRight, Signed}},
                                                          {Op::OpBitCount, {Code::CountBits, Unsigned}},
                                                          {Op::OpBitReverse, {Code::ReverseBits, Unsigned}}};

/// With the relation that `compare` takes.
const std::map<Op, std::pair<unsigned, Numeric::Kind>> kComparisons{{Op::OpIEqual, {1, Unsigned}},
                                                                    {Op::OpLogicalEqual, {1, Unsigned}},
                                                                    {Op::OpINotEqual, {14, Unsigned}},
                                                                    {Op::OpUGreaterThan, {2, Unsigned}},
                                                                    {Op::OpUGreaterThanEqual, {3, Unsigned}},
                                                                    {Op::OpULessThan, {4, Unsigned}},
                                                                    {Op::OpULessThanEqual, {5, Unsigned}},
                                                                    {Op::OpSGreaterThan, {2, Signed}},
                                                                    {Op::OpSGreaterThanEqual, {3, Signed}},
                                                                    {Op::OpSLessThan, {4, Signed}},
                                                                    {Op::OpSLessThanEqual, {5, Signed}},
                                                                    {Op::OpFOrdEqual, {1, Float}},
                                                                    {Op::OpFOrdGreaterThan, {2, Float}},
                                                                    {Op::OpFOrdGreaterThanEqual, {3, Float}},
                                                                    {Op::OpFOrdLessThan, {4, Float}},
                                                                    {Op::OpFOrdLessThanEqual, {5, Float}},
                                                                    {Op::OpFOrdNotEqual, {6, Float}},
                                                                    {Op::OpFUnordEqual, {9, Float}},
                                                                    {Op::OpFUnordGreaterThan, {10, Float}},
                                                                    {Op::OpFUnordGreaterThanEqual, {11, Float}},
                                                                    {Op::OpFUnordLessThan, {12, Float}},
                                                                    {Op::OpFUnordLessThanEqual, {13, Float}},
                                                                    {Op::OpFUnordNotEqual, {14, Float}}};

const std::map<Op, std::pair<Numeric::Kind, Numeric::Kind>> kConversions{
    {Op::OpConvertFToU, {Float, Unsigned}}, {Op::OpConvertFToS, {Float, Signed}},
    {Op::OpConvertSToF, {Signed, Float}},   {Op::OpConvertUToF, {Unsigned, Float}},
    {Op::OpUConvert, {Unsigned, Unsigned}}, {Op::OpSConvert, {Signed, Signed}},
    {Op::OpFConvert, {Float, Float}}};

const std::map<spv::FPRoundingMode, Rounding> kRoundings{{spv::FPRoundingMode::RTZ, Rounding::TowardZero},
                                                         {spv::FPRoundingMode::RTP, Rounding::Up},
                                                         {spv::FPRoundingMode::RTN, Rounding::Down}};

std::function<Term(const Terms&)> formulaFor(Op code) {
    switch (code) {
    case Op::OpSNegate:
    case Op::OpFNegate:
        return [](const Terms& x) { return -x.at(0); };
    case Op::OpNot:
    case Op::OpLogicalNot:
        return [](const Terms& x) { return ~x.at(0); };
    case Op::OpIsNan:
        return [](const Terms& x) { return isNan(x.at(0)); };
    case Op::OpIsInf:
        return [](const Terms& x) { return isInfinite(x.at(0)); };
    case Op::OpSelect:
        return [](const Terms& x) { return x.at(0).choose(x.at(1), x.at(2)); };
    case Op::OpQuantizeToF16:
        return [](const Terms& x) {
            const Term half = x.at(0).to(kHalf);
            return (absolute(half) < smallestNormal(half)).choose(withSignOf(half.like(0), half), half).to(kFloat);
        };
    case Op::OpFMod:
        return [](const Terms& x) { return x.at(0) - (x.at(1) * (x[0] / x[1]).apply(Code::Floor)); };
    case Op::OpSMod:
        return [](const Terms& x) {
            const Term rest = x.at(0).asSigned().apply(Code::Remainder, x.at(1));
            return (((rest ^ x[1]) < rest.like(0)) & ~rest.equals(rest.like(0))).choose(rest + x[1], rest);
        };
    case Op::OpBitFieldInsert:
        return [](const Terms& x) { return insertField(x.at(0), x.at(1), x.at(2), x.at(3)); };
    case Op::OpBitFieldSExtract:
        return [](const Terms& x) { return extractField(x.at(0).asSigned(), x.at(1), x.at(2)); };
    case Op::OpBitFieldUExtract:
        return [](const Terms& x) { return extractField(x.at(0).asUnsigned(), x.at(1), x.at(2)); };
    default:
        return {};
    }
}

/// Those that give a low part and a high part.
Terms extended(SpirvModule& module, const SpirvInstruction& instruction) {
    const Op code = instruction.code;
    Terms result;
    for (const bool isHigh : {false, true})
        for (const Term& part : forEachComponent(module, instruction, 0, [&](const Terms& operands) {
                 const Term x = operands.at(0).as(code == Op::OpSMulExtended ? Signed : Unsigned);
                 const Term y = operands.at(1);
                 if (code == Op::OpIAddCarry)
                     return isHigh ? (x + y < x).to(x.type) : x + y;
                 if (code == Op::OpISubBorrow)
                     return isHigh ? (x < y).to(x.type) : x - y;
                 return x.apply(isHigh ? Code::MultiplyHigh : Code::Multiply, y);
             }))
            result.push_back(part);
    return result;
}

/// Both by columns. `inner` is the length that they share.
Terms matrixProduct(const Terms& left, const Terms& right, std::size_t inner) {
    Terms result;
    const std::size_t rows = left.size() / std::max<std::size_t>(inner, 1);
    for (std::size_t column = 0; inner > 0 && (column + 1) * inner <= right.size(); ++column) {
        for (std::size_t row = 0; row < rows; ++row) {
            Terms across;
            for (std::size_t at = 0; at < inner; ++at)
                across.push_back(left[(at * rows) + row]);
            result.push_back(dot(across, std::span(right).subspan(column * inner, inner)));
        }
    }
    return result;
}

/// A scalar operand is four packed bytes.
Term integerDot(SpirvModule& module, const SpirvInstruction& instruction) {
    const Op code = instruction.code;
    const bool saturates = code >= Op::OpSDotAccSat;
    const bool isUnsigned = code == Op::OpUDot || code == Op::OpUDotAccSat;
    const bool isMixed = code == Op::OpSUDot || code == Op::OpSUDotAccSat;
    const Numeric result{isUnsigned ? Unsigned : Signed, module.numericOf(instruction.type).bits};
    const Numeric wide{result.kind, 64};
    if (saturates && result == wide)
        throw Unsupported("a dot product that saturates at 64 bits");
    std::array<Terms, 2> sides{module.terms(instruction[0]), module.terms(instruction[1])};
    for (Terms& side : sides) {
        const Numeric::Kind kind = isMixed && &side == &sides[1] ? Unsigned : result.kind;
        side = side.size() == 1 ? reinterpret(side, {kind, 8}) : side;
        for (Term& term : side)
            term = term.as(kind).to(wide);
    }
    const Term sum = dot(sides[0], sides[1]);
    if (!saturates)
        return sum.to(result);
    return clamp(sum + module.scalar(instruction[2]).as(result.kind).to(wide),
                 sum.like(Number::of(result, -INFINITY).value()), sum.like(Number::of(result, INFINITY).value()))
        .to(result);
}

Terms joined(SpirvModule& module, std::span<const std::uint32_t> ids) {
    Terms all;
    for (const Id id : ids)
        std::ranges::copy(module.terms(id), std::back_inserter(all));
    return all;
}

} // namespace

Terms forEachComponent(SpirvModule& module, const SpirvInstruction& instruction, std::size_t first,
                       const std::function<Term(const Terms&)>& each) {
    std::vector<Terms> operands;
    for (std::size_t at = first; at < instruction.operands.size(); ++at)
        operands.push_back(module.terms(instruction[at]));
    return forEachComponent(operands, each);
}

std::optional<Terms> lowerArithmetic(SpirvModule& module, const SpirvInstruction& instruction) {
    const Op code = instruction.code;
    const auto each = [&](const std::function<Term(const Terms&)>& formula) {
        return forEachComponent(module, instruction, 0, formula);
    };
    if (const auto plain = kPlain.find(code); plain != kPlain.end())
        return each([&](const Terms& x) {
            return x[0].as(plain->second.second).apply(plain->second.first, x.size() > 1 ? x[1] : Term{});
        });
    if (const auto relation = kComparisons.find(code); relation != kComparisons.end())
        return each(
            [&](const Terms& x) { return compare(relation->second.first, x[0].as(relation->second.second), x.at(1)); });
    if (const auto rounding =
            code == Op::OpFConvert ? kRoundings.find(module.roundingOf(instruction)) : kRoundings.end();
        rounding != kRoundings.end())
        return each(
            [&](const Terms& x) { return rounded(x[0], module.numericOf(instruction.type), rounding->second); });
    if (const auto kinds = kConversions.find(code); kinds != kConversions.end())
        return each([&](const Terms& x) {
            return x[0].as(kinds->second.first).to({kinds->second.second, module.numericOf(instruction.type).bits});
        });
    if (const std::function<Term(const Terms&)> formula = formulaFor(code))
        return each(formula);
    if (code >= Op::OpSDot && code <= Op::OpSUDotAccSat)
        return Terms{integerDot(module, instruction)};
    const auto columnsOf = [&](Id matrix) { return module.builder.shape(module.value(matrix).shape).length; };
    switch (code) {
    case Op::OpIAddCarry:
    case Op::OpISubBorrow:
    case Op::OpUMulExtended:
    case Op::OpSMulExtended:
        return extended(module, instruction);
    case Op::OpBitcast:
        return reinterpret(module.terms(instruction[0]), module.numericOf(instruction.type));
    case Op::OpDot:
    case Op::OpVectorTimesMatrix:
    case Op::OpMatrixTimesVector:
    case Op::OpMatrixTimesMatrix:
        return matrixProduct(module.terms(instruction[0]), module.terms(instruction[1]), columnsOf(instruction[0]));
    case Op::OpOuterProduct:
        return matrixProduct(module.terms(instruction[0]), module.terms(instruction[1]), 1);
    case Op::OpAny:
    case Op::OpAll: {
        Term result = module.scalar(instruction[0]);
        for (const Term& term : module.terms(instruction[0]))
            result = code == Op::OpAny ? result | term : result & term;
        return Terms{result};
    }
    default:
        return std::nullopt;
    }
}

std::optional<Terms> lowerComposite(SpirvModule& module, const SpirvInstruction& instruction) {
    Builder& builder = module.builder;
    Terms result;
    if (instruction.code == newer::kConstructReplicate) {
        const Terms each = module.terms(instruction[0]);
        for (std::size_t at = 0, size = module.terms(instruction.result).size(); at < size && !each.empty(); ++at)
            result.push_back(each[at % each.size()]);
        return result;
    }
    switch (instruction.code) {
    case Op::OpCompositeConstruct:
        return joined(module, instruction.operands);
    case Op::OpCopyLogical:
    case Op::OpExpectKHR:
        return module.terms(instruction[0]);
    case Op::OpCompositeExtract: {
        const Operand whole = module.value(instruction[0]);
        return partOf(builder, whole, instruction.operands.subspan(1));
    }
    case Op::OpCompositeInsert: {
        const Operand whole = module.value(instruction[1]);
        return withPart(builder, whole, instruction.operands.subspan(2), module.terms(instruction[0]));
    }
    case Op::OpVectorShuffle: {
        const Terms both = joined(module, std::array{instruction[0], instruction[1]});
        for (const std::uint32_t index : instruction.operands.subspan(2))
            result.push_back(index < both.size() ? both[index] : builder.undefined(both.at(0).type));
        return result;
    }
    case Op::OpVectorExtractDynamic:
        return Terms{pick(module.terms(instruction[0]), module.scalar(instruction[1]))};
    case Op::OpVectorInsertDynamic:
        return replaced(module.terms(instruction[0]), module.scalar(instruction[2]), module.scalar(instruction[1]));
    case Op::OpTranspose: {
        const Terms terms = module.terms(instruction[0]);
        const std::size_t rows = builder.shape(module.shapeOf(instruction.type)).length;
        for (std::size_t row = 0; row < rows; ++row)
            for (std::size_t at = row; at < terms.size(); at += rows)
                result.push_back(terms[at]);
        return result;
    }
    default:
        return std::nullopt;
    }
}

} // namespace passlens::stepper
