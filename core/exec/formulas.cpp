#include "core/exec/formulas.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace passlens::stepper {
namespace {

using Kind = Numeric::Kind;

Term lowBits(const Term& like, const Term& width) {
    const Term one = like.asUnsigned().like(1);
    return (width.asUnsigned() < width.like(like.type.bits)).choose((one << width) - one, one.like(-1));
}

/// The first scalar and the shape of what literal indexes select.
std::pair<Register, Index> partAt(const Builder& builder, Index shape, std::span<const std::uint32_t> indexes) {
    Register first = 0;
    for (const std::uint32_t index : indexes) {
        const Shape& whole = builder.shape(shape);
        if (index >= std::max<std::size_t>(whole.length, whole.fields.size()))
            throw Unsupported("an index that is outside its composite");
        shape = whole.fields.empty() ? whole.element : whole.fields[index].shape;
        first += whole.fields.empty() ? index * builder.shape(shape).scalars : 0;
        for (std::uint32_t earlier = 0; earlier < index && !whole.fields.empty(); ++earlier)
            first += builder.shape(whole.fields[earlier].shape).scalars;
    }
    return {first, shape};
}

} // namespace

Terms forEachComponent(const std::vector<Terms>& operands, const std::function<Term(const Terms&)>& each) {
    std::size_t components = 0;
    for (const Terms& operand : operands)
        components = std::max(components, operand.size());
    Terms result;
    Terms arguments(operands.size());
    for (std::size_t component = 0; component < components; ++component) {
        std::ranges::transform(operands, arguments.begin(),
                               [&](const Terms& operand) { return operand.at(operand.size() == 1 ? 0 : component); });
        result.push_back(each(arguments));
    }
    return result;
}

Terms partOf(Builder& builder, const Operand& whole, std::span<const std::uint32_t> indexes) {
    const auto [first, shape] = partAt(builder, whole.shape, indexes);
    return builder.termsOf({whole.first + first, shape});
}

Terms withPart(Builder& builder, const Operand& whole, std::span<const std::uint32_t> indexes, const Terms& part) {
    Terms result = builder.termsOf(whole);
    std::size_t at = partAt(builder, whole.shape, indexes).first;
    for (const Term& term : part)
        result.at(at++) = term;
    return result;
}

Terms replaced(Terms terms, const Term& index, const Term& value) {
    for (Index at = 0; at < count(terms); ++at)
        terms[at] = index.equals(index.like(at)).choose(value, terms[at]);
    return terms;
}

Term dot(std::span<const Term> one, std::span<const Term> other) {
    if (one.empty() || one.size() != other.size())
        throw Unsupported("a product of vectors of different lengths");
    Term sum = one[0] * other[0];
    for (std::size_t at = 1; at < one.size(); ++at)
        sum = sum + (one[at] * other[at]);
    return sum;
}

Term absolute(const Term& x) {
    if (x.type.kind == Kind::Float)
        return (x.asUnsigned() & x.builder->constant(x.type, truncated(UINT64_MAX, x.type.bits - 1))).as(Kind::Float);
    return x.asSigned().apply(Code::Max, -x);
}

Term withSignOf(const Term& magnitude, const Term& sign) {
    const Term signBit = sign.asUnsigned() ^ absolute(sign);
    return (signBit | absolute(magnitude)).as(Kind::Float);
}

Term rounded(const Term& x, Numeric type, Rounding rounding) {
    const Term nearest = x.to(type);
    const Term size = absolute(nearest.to(x.type));
    // Neighbouring floats of one sign have neighbouring bits, the largest and infinity included.
    const Term bits = nearest.asUnsigned();
    const Term inward = (absolute(x) < size).choose(bits - bits.like(1), bits).as(Kind::Float);
    if (rounding == Rounding::TowardZero)
        return inward;
    const Term outward = (size < absolute(x)).choose(bits + bits.like(1), bits).as(Kind::Float);
    return (rounding == Rounding::Up ? x.like(0) < x : x < x.like(0)).choose(outward, inward);
}

Term clamp(const Term& x, const Term& low, const Term& high) {
    return x.apply(Code::Max, low).apply(Code::Min, high);
}

Term ceiling(const Term& x) {
    return -(-x).apply(Code::Floor);
}

Term isNan(const Term& x) {
    return ~x.equals(x);
}

Term isInfinite(const Term& x) {
    return absolute(x).equals(x.like(INFINITY));
}

Term smallestNormal(const Term& like) {
    if (like.type.bits == 16)
        return like.like(0x1p-14);
    return like.like(like.type.bits == 32 ? 0x1p-126 : 0x1p-1022);
}

Term compare(unsigned relation, const Term& x, const Term& y) {
    if (relation >= 8)
        return ~compare(15 - relation, x, y);
    // Integers have no unordered case, so two relations are the opposite of the third.
    if (x.type.kind != Numeric::Kind::Float && std::popcount(relation) == 2)
        return ~compare(7 - relation, x, y);
    std::optional<Term> holds;
    const auto add = [&holds](const Term& part) { holds = holds ? *holds | part : part; };
    if ((relation & 1U) != 0)
        add(x.equals(y));
    if ((relation & 2U) != 0)
        add(y.as(x.type.kind) < x);
    if ((relation & 4U) != 0)
        add(x < y);
    return holds.value_or(x.builder->constant(kBool, 0));
}

Term extractField(const Term& x, const Term& offset, const Term& width) {
    const Term spare = width.like(x.type.bits) - width;
    return width.equals(width.like(0)).choose(x.like(0), ((x >> offset) << spare) >> spare);
}

Term insertField(const Term& base, const Term& inserted, const Term& offset, const Term& width) {
    const Term mask = lowBits(base, width) << offset;
    return (base & ~mask) | ((inserted << offset) & mask);
}

Terms reinterpret(std::span<const Term> terms, Numeric type) {
    const Numeric plain{Kind::Unsigned, type.bits};
    Terms result;
    unsigned filled = 0;
    for (const Term& term : terms) {
        const Term bits = term.asUnsigned();
        if (term.type.bits >= type.bits) {
            for (unsigned at = 0; at < term.type.bits; at += type.bits)
                result.push_back((at == 0 ? bits : bits >> bits.like(at)).to(plain));
        } else if (filled == 0) {
            result.push_back(bits.to(plain));
        } else {
            result.back() = result.back() | (bits.to(plain) << bits.like(filled));
        }
        filled = (filled + term.type.bits) % type.bits;
    }
    for (Term& term : result)
        term = term.as(type.kind);
    return result;
}

Term pick(std::span<const Term> terms, const Term& index) {
    Term picked = index.builder->undefined(terms.empty() ? kUint : terms.front().type);
    for (Index at = 0; at < count(terms); ++at)
        picked = index.equals(index.like(at)).choose(terms[at], picked);
    return picked;
}

Term identityOf(Code code, const Term& like) {
    if (code == Code::Min || code == Code::Max)
        return like.builder->constant(like.type, Number::of(like.type, code == Code::Min ? INFINITY : -INFINITY).bits);
    if (code == Code::And)
        return like.like(-1);
    return like.like(code == Code::Multiply ? 1 : 0);
}

} // namespace passlens::stepper
