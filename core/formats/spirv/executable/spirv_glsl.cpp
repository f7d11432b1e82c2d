// GLSL.std.450.
#include "core/exec/cooperation.h"
#include "core/exec/formulas.h"
#include "core/formats/spirv/executable/spirv_module.h"

#include <spirv/unified1/GLSL.std.450.h>

#include <numbers>

namespace passlens::stepper {
namespace {

using enum Numeric::Kind;

const std::map<std::uint32_t, std::pair<Code, Numeric::Kind>> kPlain{
    {GLSLstd450Round, {Code::RoundToEven, Float}},
    {GLSLstd450RoundEven, {Code::RoundToEven, Float}},
    {GLSLstd450Trunc, {Code::Truncate, Float}},
    {GLSLstd450Floor, {Code::Floor, Float}},
    {GLSLstd450Sin, {Code::Sin, Float}},
    {GLSLstd450Cos, {Code::Cos, Float}},
    {GLSLstd450Tan, {Code::Tan, Float}},
    {GLSLstd450Asin, {Code::Asin, Float}},
    {GLSLstd450Acos, {Code::Acos, Float}},
    {GLSLstd450Sinh, {Code::Sinh, Float}},
    {GLSLstd450Cosh, {Code::Cosh, Float}},
    {GLSLstd450Tanh, {Code::Tanh, Float}},
    {GLSLstd450Asinh, {Code::Asinh, Float}},
    {GLSLstd450Acosh, {Code::Acosh, Float}},
    {GLSLstd450Atanh, {Code::Atanh, Float}},
    {GLSLstd450Atan2, {Code::Atan2, Float}},
    {GLSLstd450Pow, {Code::Power, Float}},
    {GLSLstd450Exp, {Code::Exp, Float}},
    {GLSLstd450Log, {Code::Log, Float}},
    {GLSLstd450Exp2, {Code::Exp2, Float}},
    {GLSLstd450Log2, {Code::Log2, Float}},
    {GLSLstd450Sqrt, {Code::Sqrt, Float}},
    {GLSLstd450Fma, {Code::MultiplyAdd, Float}},
    {GLSLstd450FMin, {Code::Min, Float}},
    {GLSLstd450NMin, {Code::Min, Float}},
    {GLSLstd450UMin, {Code::Min, Unsigned}},
    {GLSLstd450SMin, {Code::Min, Signed}},
    {GLSLstd450FMax, {Code::Max, Float}},
    {GLSLstd450NMax, {Code::Max, Float}},
    {GLSLstd450UMax, {Code::Max, Unsigned}},
    {GLSLstd450SMax, {Code::Max, Signed}},
    {GLSLstd450FindILsb, {Code::LowestBit, Unsigned}},
    {GLSLstd450FindSMsb, {Code::HighestBit, Signed}},
    {GLSLstd450FindUMsb, {Code::HighestBit, Unsigned}}};

Term sign(const Term& x) {
    return (x.like(0) < x).choose(x.like(1), (x < x.like(0)).choose(x.like(-1), x.like(0)));
}

Term scaled(const Term& x, const Term& exponent) {
    constexpr Numeric kDouble{Float, 64};
    return x.to(kDouble).apply(Code::Scale, exponent.to(kDouble)).to(x.type);
}

/// Nothing if it is not applied to each component alone.
std::optional<Term> onComponent(std::uint32_t number, const Terms& operands) {
    const Term& x = operands.at(0);
    const Term y = operands.size() > 1 ? operands[1] : x.like(0);
    const Term z = operands.size() > 2 ? operands[2] : x.like(0);
    if (const auto plain = kPlain.find(number); plain != kPlain.end())
        return x.as(plain->second.second).apply(plain->second.first, y, z);
    switch (number) {
    case GLSLstd450FAbs:
    case GLSLstd450SAbs:
        return absolute(x);
    case GLSLstd450FSign:
        return sign(x);
    case GLSLstd450SSign:
        return sign(x.asSigned());
    case GLSLstd450Ceil:
        return ceiling(x);
    case GLSLstd450Fract:
        return x - x.apply(Code::Floor);
    case GLSLstd450Radians:
        return x * x.like(std::numbers::pi / 180);
    case GLSLstd450Degrees:
        return x * x.like(180 / std::numbers::pi);
    case GLSLstd450Atan:
        return x.apply(Code::Atan2, x.like(1));
    case GLSLstd450InverseSqrt:
        return x.like(1) / x.apply(Code::Sqrt);
    case GLSLstd450FClamp:
    case GLSLstd450NClamp:
        return clamp(x, y, z);
    case GLSLstd450UClamp:
        return clamp(x.asUnsigned(), y, z);
    case GLSLstd450SClamp:
        return clamp(x.asSigned(), y, z);
    case GLSLstd450FMix:
        return (x * (x.like(1) - z)) + (y * z);
    case GLSLstd450Step:
        return (y < x).choose(x.like(0), x.like(1));
    case GLSLstd450Ldexp:
        return scaled(x, y.type.kind == Float ? y : y.asSigned());
    case GLSLstd450SmoothStep: {
        const Term t = clamp((z - x) / (y - x), x.like(0), x.like(1));
        return t * t * (x.like(3) - (x.like(2) * t));
    }
    default:
        return std::nullopt;
    }
}

Terms mapped(Terms terms, const std::function<Term(const Term&, std::size_t)>& each) {
    for (std::size_t at = 0; at < terms.size(); ++at)
        terms[at] = each(terms[at], at);
    return terms;
}

Terms minorOf(const Terms& matrix, std::size_t size, std::size_t column, std::size_t row) {
    Terms minor;
    for (std::size_t at = 0; at < matrix.size(); ++at)
        if (at / size != column && at % size != row)
            minor.push_back(matrix[at]);
    return minor;
}

Term determinant(const Terms& matrix, std::size_t size) {
    if (size > 4 || matrix.size() != size * size)
        throw Unsupported("the determinant of what is not a square matrix");
    Term sum = size == 1 ? matrix.at(0) : matrix.at(0).like(0);
    for (std::size_t row = 0; size > 1 && row < size; ++row)
        sum = sum.apply(row % 2 == 0 ? Code::Add : Code::Subtract,
                        matrix[row] * determinant(minorOf(matrix, size, 0, row), size - 1));
    return sum;
}

Term largestOf(Numeric type, const Term& like) {
    return like.like(static_cast<double>(truncated(UINT64_MAX, type.kind == Signed ? type.bits - 1 : type.bits)));
}

Terms packed(const Terms& terms, Numeric type) {
    return reinterpret(mapped(terms,
                              [type](const Term& x, auto) {
                                  return (clamp(x, x.like(type.kind == Signed ? -1 : 0), x.like(1)) *
                                          largestOf(type, x))
                                      .apply(Code::RoundToEven)
                                      .to(type);
                              }),
                       kUint);
}

Terms unpacked(const Terms& word, Numeric type) {
    return mapped(reinterpret(word, type), [type](const Term& whole, auto) {
        const Term x = whole.to(kFloat);
        return (x / largestOf(type, x)).apply(Code::Max, x.like(-1));
    });
}

/// Modf and Frexp, whose second part goes to memory or follows the first.
Terms split(SpirvModule& module, const SpirvInstruction& instruction, const Terms& x) {
    const bool isWhole = instruction[1] == GLSLstd450Modf || instruction[1] == GLSLstd450ModfStruct;
    const Terms second = mapped(x, [&](const Term& term, auto) {
        return isWhole ? term.apply(Code::Truncate) : term.apply(Code::Exponent).to(kInt);
    });
    Terms result = mapped(x, [&](const Term& term, std::size_t at) {
        return isWhole ? withSignOf(isInfinite(term).choose(term.like(0), term - second[at]), term)
                       : scaled(term, -second[at]);
    });
    for (std::uint32_t at = 0; at < second.size(); ++at) {
        if (instruction.operands.size() == 3) {
            result.push_back(second[at].to(module.terms(instruction.result).back().type));
            continue;
        }
        const Numeric type = module.builder.shape(module.value(instruction[3]).pointee).numeric;
        module.builder.store(module.builder.offset(module.scalar(instruction[3]), at * type.bytes()),
                             second[at].to(type));
    }
    return result;
}

} // namespace

Terms lowerGlsl(SpirvModule& module, const SpirvInstruction& instruction) {
    const std::uint32_t number = instruction[1];
    const auto operand = [&](std::size_t at) { return module.terms(instruction[2 + at]); };
    const auto length = [](const Terms& terms) {
        return terms.size() == 1 ? absolute(terms[0]) : dot(terms, terms).apply(Code::Sqrt);
    };
    const Terms x = operand(0);
    const std::size_t columns = module.builder.shape(module.value(instruction[2]).shape).length;
    switch (number) {
    case GLSLstd450Length:
        return {length(x)};
    case GLSLstd450Distance:
        return {length(mapped(x, [y = operand(1)](const Term& term, std::size_t at) { return term - y.at(at); }))};
    case GLSLstd450Normalize:
        return mapped(x, [size = length(x)](const Term& term, auto) { return term / size; });
    case GLSLstd450Cross:
        return mapped(x, [&, y = operand(1)](const Term&, std::size_t at) {
            return (x.at((at + 1) % 3) * y.at((at + 2) % 3)) - (x.at((at + 2) % 3) * y.at((at + 1) % 3));
        });
    case GLSLstd450FaceForward:
        return mapped(x, [side = dot(operand(1), operand(2))](const Term& term, auto) {
            return (side < side.like(0)).choose(term, -term);
        });
    case GLSLstd450Reflect:
        return mapped(x, [normal = operand(1), cosine = dot(x, operand(1))](const Term& term, std::size_t at) {
            return term - (cosine.like(2) * cosine * normal[at]);
        });
    case GLSLstd450Refract: {
        const Term cosine = dot(x, operand(1));
        const Term eta = operand(2).at(0).to(cosine.type);
        const Term k = eta.like(1) - (eta * eta * (eta.like(1) - (cosine * cosine)));
        return mapped(x, [&, normal = operand(1)](const Term& term, std::size_t at) {
            return (k < k.like(0))
                .choose(k.like(0), (eta * term) - (((eta * cosine) + k.apply(Code::Sqrt)) * normal[at]));
        });
    }
    case GLSLstd450Determinant:
        return {determinant(x, columns)};
    case GLSLstd450MatrixInverse:
        return mapped(x, [&, whole = determinant(x, columns)](const Term&, std::size_t at) {
            const Term part = determinant(minorOf(x, columns, at % columns, at / columns), columns - 1) / whole;
            return ((at % columns) + (at / columns)) % 2 == 0 ? part : -part;
        });
    case GLSLstd450Modf:
    case GLSLstd450ModfStruct:
    case GLSLstd450Frexp:
    case GLSLstd450FrexpStruct:
        return split(module, instruction, x);
    case GLSLstd450PackSnorm4x8:
        return packed(x, {Signed, 8});
    case GLSLstd450PackUnorm4x8:
        return packed(x, {Unsigned, 8});
    case GLSLstd450PackSnorm2x16:
        return packed(x, {Signed, 16});
    case GLSLstd450PackUnorm2x16:
        return packed(x, {Unsigned, 16});
    case GLSLstd450UnpackSnorm4x8:
        return unpacked(x, {Signed, 8});
    case GLSLstd450UnpackUnorm4x8:
        return unpacked(x, {Unsigned, 8});
    case GLSLstd450UnpackSnorm2x16:
        return unpacked(x, {Signed, 16});
    case GLSLstd450UnpackUnorm2x16:
        return unpacked(x, {Unsigned, 16});
    case GLSLstd450PackHalf2x16:
        return reinterpret(mapped(x, [](const Term& term, auto) { return term.to(kHalf); }), kUint);
    case GLSLstd450UnpackHalf2x16:
        return mapped(reinterpret(x, kHalf), [](const Term& term, auto) { return term.to(kFloat); });
    case GLSLstd450PackDouble2x32:
    case GLSLstd450UnpackDouble2x32:
        return reinterpret(x, module.numericOf(instruction.type));
    case GLSLstd450InterpolateAtCentroid:
    case GLSLstd450InterpolateAtSample:
    case GLSLstd450InterpolateAtOffset: {
        // A pixel has one sample, at its centre. Before legalisation, the input has been loaded already.
        const Operand input = module.value(instruction[2]);
        Terms terms = input.pointee == kNone ? x : module.builder.termsOf(module.builder.load(x.at(0), input.pointee));
        for (Term& term : terms)
            if (number == GLSLstd450InterpolateAtOffset)
                term = interpolatedAt(term, module.scalar(instruction[3]), module.terms(instruction[3]).at(1));
        return terms;
    }
    default:
        return forEachComponent(module, instruction, 2, [number](const Terms& operands) {
            if (const std::optional<Term> result = onComponent(number, operands))
                return *result;
            throw Unsupported(concat("instruction ", number, " of GLSL.std.450"));
        });
    }
}

} // namespace passlens::stepper
