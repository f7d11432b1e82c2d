// HLSL's intrinsics on numbers.
#include "core/exec/formulas.h"
#include "core/formats/llvm/executable/high_level_call.h"
#include "core/model/keywords.h"

#include <llvm/IR/Constants.h>

#include <numbers>

namespace passlens::stepper {
namespace {

using std::numbers::pi;
using Call = HighLevelCall;

/// Those that are one operation of dx.op on each component.
const std::map<std::string_view, std::string_view> kDirect{{"acos", "Acos"},
                                                           {"asin", "Asin"},
                                                           {"atan", "Atan"},
                                                           {"ceil", "Round_pi"},
                                                           {"cos", "Cos"},
                                                           {"cosh", "Hcos"},
                                                           {"countbits", "Countbits"},
                                                           {"exp2", "Exp"},
                                                           {"f16tof32", "LegacyF16ToF32"},
                                                           {"f32tof16", "LegacyF32ToF16"},
                                                           {"firstbitlow", "FirstbitLo"},
                                                           {"floor", "Round_ni"},
                                                           {"fma", "Fma"},
                                                           {"frac", "Frc"},
                                                           {"isfinite", "IsFinite"},
                                                           {"isinf", "IsInf"},
                                                           {"isnan", "IsNaN"},
                                                           {"isnormal", "IsNormal"},
                                                           {"log2", "Log"},
                                                           {"reversebits", "Bfrev"},
                                                           {"round", "Round_ne"},
                                                           {"rsqrt", "Rsqrt"},
                                                           {"saturate", "Saturate"},
                                                           {"sin", "Sin"},
                                                           {"sinh", "Hsin"},
                                                           {"sqrt", "Sqrt"},
                                                           {"tan", "Tan"},
                                                           {"tanh", "Htan"},
                                                           {"trunc", "Round_z"},
                                                           {"umad", "UMad"},
                                                           {"umax", "UMax"},
                                                           {"umin", "UMin"},
                                                           {"asdouble", "MakeDouble"}};

bool isFloat(const Term& x) {
    return x.type.kind == Numeric::Kind::Float;
}

Term withSign(const Term& x) {
    return isFloat(x) ? x : x.asSigned();
}

Term on(const Call& call, std::string_view operation, const Term& x) {
    return call.dx(operation, {{x}}).at(0);
}

Term power(const Call& call, const Term& x, const Term& y) {
    return on(call, "Exp", on(call, "Log", x) * y);
}

Term arcTangent(const Call& call, const Term& y, const Term& x) {
    const Term zero = x.like(0);
    const Term angle = on(call, "Atan", y / x);
    const Term isBelow = y < zero;
    return x.equals(zero).choose(isBelow.choose(x.like(-pi / 2), x.like(pi / 2)),
                                 (x < zero).choose(isBelow.choose(angle - x.like(pi), angle + x.like(pi)), angle));
}

Term remainder(const Call& call, const Term& x, const Term& y) {
    const Term quotient = x / y;
    const Term fraction = on(call, "Frc", absolute(quotient));
    return compare(3, quotient, -quotient).choose(fraction, -fraction) * y;
}

Term smoothStep(const Call& call, const Terms& x) {
    const Term share = on(call, "Saturate", (x.at(2) - x[0]) / (x[1] - x[0]));
    return share * (share * (share.like(3) - (share * share.like(2))));
}

Term sign(const Term& x) {
    return (x.like(0) < x).to(kInt) - (x < x.like(0)).to(kInt);
}

using Formula = Term (*)(const Call&, const Terms&);

const std::map<std::string_view, Formula> kFormulas{
    {"abs", [](const Call&, const Terms& x) { return absolute(withSign(x[0])); }},
    {"uabs", [](const Call&, const Terms& x) { return x[0]; }},
    {"and", [](const Call&, const Terms& x) { return isNonzero(x[0]) & isNonzero(x.at(1)); }},
    {"or", [](const Call&, const Terms& x) { return isNonzero(x[0]) | isNonzero(x.at(1)); }},
    {"atan2", [](const Call& call, const Terms& x) { return arcTangent(call, x[0], x.at(1)); }},
    {"clamp",
     [](const Call&, const Terms& x) { return withSign(x[0]).apply(Code::Max, x.at(1)).apply(Code::Min, x.at(2)); }},
    {"uclamp", [](const Call&, const Terms& x) { return x[0].apply(Code::Max, x.at(1)).apply(Code::Min, x.at(2)); }},
    {"degrees", [](const Call&, const Terms& x) { return x[0].like(180 / pi) * x[0]; }},
    {"radians", [](const Call&, const Terms& x) { return x[0].like(pi / 180) * x[0]; }},
    {"exp", [](const Call& call, const Terms& x) { return on(call, "Exp", x[0].like(std::numbers::log2e) * x[0]); }},
    {"log", [](const Call& call, const Terms& x) { return x[0].like(std::numbers::ln2) * on(call, "Log", x[0]); }},
    {"log10", [](const Call& call,
                 const Terms& x) { return x[0].like(std::numbers::ln2 / std::numbers::ln10) * on(call, "Log", x[0]); }},
    {"firstbithigh", [](const Call&, const Terms& x) { return x[0].asSigned().apply(Code::HighestBit).to(kInt); }},
    {"ufirstbithigh", [](const Call&, const Terms& x) { return x[0].apply(Code::HighestBit).asSigned().to(kInt); }},
    {"fmod", [](const Call& call, const Terms& x) { return remainder(call, x[0], x.at(1)); }},
    {"ldexp", [](const Call& call, const Terms& x) { return on(call, "Exp", x.at(1)) * x[0]; }},
    {"lerp", [](const Call&, const Terms& x) { return x[0] + (x.at(2) * (x[1] - x[0])); }},
    {"mad", [](const Call&, const Terms& x) { return (x[0] * x.at(1)) + x.at(2); }},
    {"max", [](const Call&, const Terms& x) { return withSign(x[0]).apply(Code::Max, x.at(1)); }},
    {"min", [](const Call&, const Terms& x) { return withSign(x[0]).apply(Code::Min, x.at(1)); }},
    {"pow", [](const Call& call, const Terms& x) { return power(call, x[0], x.at(1)); }},
    {"rcp", [](const Call&, const Terms& x) { return x[0].like(1) / x[0]; }},
    {"sign", [](const Call&, const Terms& x) { return sign(withSign(x[0])); }},
    {"usign", [](const Call&, const Terms& x) { return isNonzero(x[0]); }},
    {"smoothstep", smoothStep},
    {"step", [](const Call&, const Terms& x) { return (x.at(1) < x[0]).choose(x[0].like(0), x[0].like(1)); }}};

Terms scaled(const Terms& vector, const Term& factor) {
    return forEachComponent({vector, {factor}}, [](const Terms& x) { return x[0] * x[1]; });
}

Terms difference(const Terms& one, const Terms& other) {
    return forEachComponent({one, other}, [](const Terms& x) { return x[0] - x[1]; });
}

Term lengthOf(const Terms& vector) {
    return vector.size() == 1 ? absolute(vector[0]) : dot(vector, vector).apply(Code::Sqrt);
}

Terms refracted(const Terms& incident, const Terms& normal, const Term& eta) {
    const Term cosine = dot(incident, normal);
    const Term square = eta.like(1) - ((eta.like(1) - (cosine * cosine)) * (eta * eta));
    const Terms bent = difference(scaled(incident, eta), scaled(normal, (eta * cosine) + square.apply(Code::Sqrt)));
    return forEachComponent({bent},
                            [&](const Terms& x) { return compare(3, square, eta.like(0)).choose(x[0], eta.like(0)); });
}

Terms lighting(const Call& x) {
    const Term diffuse = x[0].at(0);
    const Term specular = x[1].at(0);
    const Term zero = diffuse.like(0);
    return {zero.like(1), (diffuse < zero).choose(zero, diffuse),
            ((diffuse < zero) | (specular < zero)).choose(zero, power(x, specular, x[2].at(0))), zero.like(1)};
}

std::optional<Terms> onVectors(const Call& x) {
    const std::string_view name = x.name;
    if (name == "dot" || name == "udot")
        return Terms{dot(x[0], x[1])};
    if (name == "length" || name == "distance")
        return Terms{lengthOf(name == "length" ? x[0] : difference(x[0], x[1]))};
    if (name == "normalize")
        return scaled(x[0], on(x, "Rsqrt", dot(x[0], x[0])));
    if (name == "reflect")
        return difference(x[0], scaled(x[1], x[0].at(0).like(2) * dot(x[0], x[1])));
    if (name == "refract")
        return refracted(x[0], x[1], x[2].at(0));
    if (name == "faceforward") {
        const Term facing = dot(x[1], x[2]);
        return forEachComponent({x[0]}, [&](const Terms& n) { return (facing < facing.like(0)).choose(n[0], -n[0]); });
    }
    if (name == "cross") {
        Terms terms;
        for (const std::size_t axis : {1, 2, 0})
            terms.push_back((x[0].at(axis) * x[1].at((axis + 1) % 3)) - (x[0].at((axis + 1) % 3) * x[1].at(axis)));
        return terms;
    }
    if (name == "any" || name == "all") {
        Term result = x.builder.constant(kBool, name == "all" ? 1 : 0);
        for (const Term& each : x[0])
            result = result.apply(name == "all" ? Code::And : Code::Or, isNonzero(each));
        return Terms{result};
    }
    if (name == "dst")
        return Terms{x[0].at(0).like(1), x[0].at(1) * x[1].at(1), x[0].at(2), x[1].at(3)};
    return name == "lit" ? std::optional(lighting(x)) : std::nullopt;
}

Terms sumOf64Bits(const Terms& one, const Terms& other) {
    constexpr Numeric kWide{Numeric::Kind::Unsigned, 64};
    return reinterpret(forEachComponent({reinterpret(one, kWide), reinterpret(other, kWide)},
                                        [](const Terms& x) { return x[0] + x[1]; }),
                       kUint);
}

/// The reference is held against four windows of the source, each a byte further on.
Terms maskedSums(const Call& x) {
    const Term source = reinterpret(x[1], {Numeric::Kind::Unsigned, 64}).at(0);
    Terms windows;
    for (const double shift : {0, 8, 16, 24})
        windows.push_back((source >> source.like(shift)).to(kUint));
    return x.dx("Msad", {x[0], windows, x[2]}, x.results());
}

std::optional<Terms> onPackedNumbers(const Call& x) {
    const std::string_view name = x.name;
    const auto literal = [&](std::uint64_t value) { return Terms{x.builder.constant(kUint, value)}; };
    if (name.starts_with("pack_")) {
        const std::uint64_t clamped = name.ends_with("u8") ? 1 : 2;
        return x.dx("Pack4x8", {literal(contains(name, "clamp") ? clamped : 0), x[0]}, x.results());
    }
    if (name.starts_with("unpack_"))
        return x.dx("Unpack4x8", {literal(name.starts_with("unpack_s") ? 1 : 0), x[0]}, x.results());
    if (name.starts_with("dot4add"))
        return x.dx(contains(name, "i8") ? "Dot4AddI8Packed" : "Dot4AddU8Packed", {x[2], x[0], x[1]});
    if (name == "dot2add")
        return x.dx("Dot2AddHalf", {x[2], {x[0].at(0)}, {x[0].at(1)}, {x[1].at(0)}, {x[1].at(1)}});
    if (name == "AddUint64")
        return sumOf64Bits(x[0], x[1]);
    if (name == "msad4")
        return maskedSums(x);
    if (name != "D3DCOLORtoUBYTE4")
        return std::nullopt;
    return forEachComponent({{x[0].at(2), x[0].at(1), x[0].at(0), x[0].at(3)}},
                            [](const Terms& each) { return (each[0].like(255.001953) * each[0]).to(kInt); });
}

/// DXC takes the bits apart, and drops the sign.
Terms splitFloat(const Call& x) {
    const auto each = [&](const std::function<Term(const Term&)>& ofBits) {
        return forEachComponent({x[0]}, [&](const Terms& own) {
            const Term bits = own[0].to(kFloat).asSigned();
            return isNonzero(own[0]).choose(ofBits(bits), bits.like(0));
        });
    };
    constexpr double kHalfBits = 0x3f000000;
    x.give(1, each([](const Term& bits) {
               return ((bits & bits.like(0x7f800000)) - bits.like(kHalfBits)) >> bits.like(23);
           }));
    return forEachComponent(
        {each([](const Term& bits) { return (bits & bits.like(0x7fffff)) | bits.like(kHalfBits); })},
        [&](const Terms& bits) { return bits[0].as(Numeric::Kind::Float).to(x[0][0].type); });
}

std::optional<Terms> withOutParameters(const Call& x) {
    if (x.name == "frexp")
        return splitFloat(x);
    if (x.name == "modf") {
        const Terms whole = x.dx("Round_z", {x[0]});
        x.give(1, whole);
        return difference(x[0], whole);
    }
    if (x.name != "asuint" || x.size() != 3)
        return std::nullopt;
    for (const unsigned half : {0, 1})
        x.give(1 + half,
               forEachComponent({x[0]}, [half](const Terms& each) { return reinterpret(each, kUint).at(half); }));
    return Terms{};
}

/// dxilgen multiplies only for this one power, and so a negative number has a square.
bool isSquare(const Call& x) {
    const auto* exponent = x.name == "pow" ? llvm::dyn_cast<llvm::Constant>(x.argument(1)) : nullptr;
    if (exponent != nullptr && exponent->getType()->isVectorTy())
        exponent = exponent->getSplatValue();
    const auto* real = llvm::dyn_cast_or_null<llvm::ConstantFP>(exponent);
    return real != nullptr && real->isExactlyValue(2);
}

} // namespace

std::optional<Terms> lowerMathIntrinsic(const HighLevelCall& x) {
    if (isSquare(x))
        return forEachComponent({x[0]}, [](const Terms& each) { return each[0] * each[0]; });
    if (const auto direct = kDirect.find(x.name); direct != kDirect.end())
        return x.dx(direct->second, x.arguments(), x.results());
    if (const auto formula = kFormulas.find(x.name); formula != kFormulas.end())
        return forEachComponent(x.arguments(), [&](const Terms& each) { return formula->second(x, each); });
    if (isAmong(x.name, " asfloat asfloat16 asint asint16 asuint asuint16 ") && x.size() == 1)
        return x[0];
    for (const auto lower : {onVectors, onPackedNumbers, withOutParameters})
        if (std::optional<Terms> terms = lower(x))
            return terms;
    return std::nullopt;
}

} // namespace passlens::stepper
