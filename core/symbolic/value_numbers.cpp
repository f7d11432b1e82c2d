#include "core/symbolic/value_numbers.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <unordered_set>

namespace passlens::symbolic {
namespace {

using Code = Operation::Code;
using Kind = Node::Kind;

constexpr unsigned kFieldBits = 61;
constexpr Hash kPrime = (Hash{1} << kFieldBits) - 1;

Hash plus(Hash one, Hash other) {
    return (one + other) % kPrime;
}

Hash minus(Hash one, Hash other) {
    return plus(one, kPrime - other);
}

Hash times(Hash one, Hash other) {
    __extension__ const auto product = static_cast<unsigned __int128>(one) * other;
    return plus(static_cast<Hash>(product & kPrime), static_cast<Hash>(product >> kFieldBits));
}

Hash inverse(Hash value) {
    Hash result = 1;
    for (Hash exponent = kPrime - 2; exponent != 0; exponent >>= 1U, value = times(value, value))
        result = (exponent & 1U) != 0 ? times(result, value) : result;
    return result;
}

/// Nothing for an infinity or a NaN. A float is an integer times a power of 2, and 2 to the 61 is 1.
std::optional<Hash> inField(stepper::Number number) {
    constexpr int kMantissaBits = 53;
    std::int64_t integer = stepper::signExtended(number.bits, number.type.bits);
    int exponent = 0;
    if (number.isFloat() && !std::isfinite(number.value()))
        return std::nullopt;
    if (number.isFloat()) {
        integer = static_cast<std::int64_t>(std::ldexp(std::frexp(number.value(), &exponent), kMantissaBits));
        exponent -= kMantissaBits;
    }
    const auto modulo = [](std::int64_t value, std::int64_t modulus) {
        return ((value % modulus) + modulus) % modulus;
    };
    return times(modulo(integer, kPrime), Hash{1} << modulo(exponent, kFieldBits));
}

Hash structural(const Node& node, Hash a, Hash b, Hash c) {
    const bool commutes =
        node.kind == Kind::Operation && std::ranges::count(std::array{Code::Add, Code::Multiply, Code::Min, Code::Max,
                                                                      Code::Equal, Code::And, Code::Or, Code::Xor},
                                                           node.code) > 0;
    if (node.kind == Kind::Choice)
        return plus(times(a, b), times(minus(1, a), c));
    if (commutes && a > b)
        std::swap(a, b);
    // The limit of an offset is no part of the address.
    const std::uint64_t literal =
        node.kind == Kind::Operation ? static_cast<std::uint32_t>(node.literal) : node.literal;
    return hashOf(node.kind, node.code, node.type.kind, node.type.bits, node.from.kind, node.from.bits, literal, a, b,
                  c) %
           kPrime;
}

Hash ofConstant(std::uint64_t bits) {
    return bits <= 1 ? bits : hashOf("constant", bits) % kPrime;
}

/// Nothing unless it is one of the field's operations.
std::optional<Hash> algebraic(const ValueGraph& graph, const Node& node, Hash a, Hash b) {
    const bool isFloat = node.from.kind == Numeric::Kind::Float;
    if (node.kind != Kind::Operation || (node.code > Code::Multiply && (node.code != Code::Divide || !isFloat)))
        return std::nullopt;
    // Each type has its own origin, since the same bits are different numbers in different types.
    const Hash origin = hashOf("origin", isFloat, node.from.bits) % kPrime;
    const auto termOf = [&](Value operand, Hash digest) {
        const std::optional<Hash> exact =
            graph.isConstant(operand) ? inField({node.from, graph[operand].literal}) : std::nullopt;
        return exact.value_or(digest == ofConstant(0) ? 0 : plus(digest, origin));
    };
    const Hash x = termOf(node.operands[0], a);
    const Hash y = termOf(node.operands[1], b);
    Hash result = 0;
    if (node.code == Code::Add || node.code == Code::Subtract)
        result = node.code == Code::Add ? plus(x, y) : minus(x, y);
    else if (y == 0 && node.code == Code::Divide)
        return std::nullopt;
    else
        result = times(x, node.code == Code::Multiply ? y : inverse(y));
    return result == 0 ? ofConstant(0) : minus(result, origin);
}

} // namespace

ValueNumbers::ValueNumbers(const ValueGraph& earlier, const ValueGraph& later, std::unordered_map<Value, Value> assumed)
    : sides_{Side{earlier}, Side{later}}, assumed_(std::move(assumed)) {
    constexpr int kMostRounds = 200;
    std::size_t classes = 0;
    for (int round = 0;; ++round) {
        if (round == kMostRounds)
            throw TooComplex("its loops hand values on through too many variables");
        std::unordered_set<Hash> distinct;
        for (Side& side : sides_) {
            side.lastRound = std::exchange(side.numbers, {});
            side.lastRound.resize(side.graph.size());
            numberOf(side, side.graph.size() - 1);
            for (Value value = 0; value < side.graph.size(); ++value)
                if (side.graph[value].kind == Kind::Carried)
                    distinct.insert({side.numbers[value].exact, ~side.numbers[value].algebraic});
        }
        if (std::exchange(classes, distinct.size()) >= distinct.size())
            return;
    }
}

ValueNumber ValueNumbers::numberOf(Side& side, Value value) {
    while (count(side.numbers) <= value) {
        const auto same = &side == sides_.data() ? assumed_.end() : assumed_.find(count(side.numbers));
        side.numbers.push_back(same == assumed_.end() ? compute(side, count(side.numbers)) : earlier(same->second));
    }
    return side.numbers[value];
}

ValueNumber ValueNumbers::compute(const Side& side, Value value) {
    const Node& node = side.graph[value];
    if (node.kind == Kind::Undefined || node.kind == Kind::Constant || node.kind == Kind::Address) {
        const stepper::Address address = stepper::Address::of(node.literal);
        Hash digest = node.kind == Kind::Constant ? ofConstant(node.literal) : hashOf("undefined") % kPrime;
        if (node.kind == Kind::Address)
            digest = hashOf(side.graph.objectNames[address.object], address.offset) % kPrime;
        return {digest, digest};
    }
    const ValueNumber a = side.numbers[node.operands[0]];
    const ValueNumber b = (node.kind == Kind::Carried ? side.lastRound : side.numbers)[node.operands[1]];
    const ValueNumber c = node.kind == Kind::Carried ? side.lastRound[value] : side.numbers[node.operands[2]];
    const std::optional<Hash> polynomial = algebraic(side.graph, node, a.algebraic, b.algebraic);
    return {structural(node, a.exact, b.exact, c.exact),
            polynomial ? *polynomial : structural(node, a.algebraic, b.algebraic, c.algebraic)};
}

} // namespace passlens::symbolic
