// One form for the shifts and masks that an optimiser rewrites into each other once it knows which bits are zero.
//
// A field of bits becomes ((x >> first) & ones) * 2^place, without any step that changes nothing. Fields that do not
// overlap are added, so that value numbering can regroup them.
#include "core/symbolic/value_graph.h"

#include <algorithm>
#include <bit>

namespace passlens::symbolic {
namespace {

using Code = Operation::Code;
using Kind = Node::Kind;
using stepper::truncated;

std::uint64_t lowBits(unsigned number) {
    return truncated(UINT64_MAX, number);
}

} // namespace

std::uint64_t ValueGraph::possibleBitsOf(const Node& node) const {
    if (node.kind == Kind::Constant)
        return node.literal;
    if (node.kind == Kind::Choice)
        return nodes_[node.operands[1]].possibleBits | nodes_[node.operands[2]].possibleBits;
    if (node.kind != Kind::Operation || node.code >= Code::Select || node.from.kind != Numeric::Kind::Unsigned ||
        node.type.kind != Numeric::Kind::Unsigned)
        return UINT64_MAX;
    const std::uint64_t a = truncated(nodes_[node.operands[0]].possibleBits, node.from.bits);
    const std::uint64_t b = truncated(nodes_[node.operands[1]].possibleBits, node.from.bits);
    const bool isByConstant = isConstant(node.operands[1]) && b != 0;
    switch (node.code) {
    case Code::And:
        return a & b;
    case Code::Or:
    case Code::Xor:
        return a | b;
    case Code::Add:
        return (a & b) == 0 ? a | b : lowBits(std::bit_width(a | b) + 1) & ~lowBits(std::countr_zero(a | b));
    case Code::Multiply:
        return std::has_single_bit(b) ? a * b
                                      : lowBits(std::bit_width(a) + std::bit_width(b)) &
                                            ~lowBits(std::countr_zero(a) + std::countr_zero(b));
    case Code::Divide:
        return isByConstant ? lowBits(std::bit_width(a / b)) : UINT64_MAX;
    case Code::Remainder:
        return isByConstant ? lowBits(std::bit_width(b - 1)) : UINT64_MAX;
    case Code::ShiftRight:
        return isByConstant && b < node.from.bits ? a >> b : lowBits(std::bit_width(a));
    case Code::Min:
        return lowBits(std::bit_width(std::min(a, b)));
    case Code::Convert:
        return a;
    default:
        return UINT64_MAX;
    }
}

/// For integers. kNone if there is no simpler form.
Value ValueGraph::simplifiedByBits(const Operation& operation, Value a, Value b) {
    const Code code = operation.code;
    const unsigned width = operation.from.bits;
    const Numeric type{Numeric::Kind::Unsigned, operation.from.bits};
    const std::uint64_t bitsOfA = truncated(nodes_[a].possibleBits, width);
    const std::uint64_t bitsOfB = truncated(nodes_[b].possibleBits, width);
    if (operation.from.kind == Numeric::Kind::Signed && (bitsOfA | bitsOfB) >> (width - 1) == 0 &&
        std::ranges::count(std::array{Code::Divide, Code::Remainder, Code::ShiftRight, Code::Less, Code::Convert},
                           code) > 0)
        return compute({code, operation.type, type}, a, b, kFalse);
    if (operation.from != type)
        return kNone;
    if ((code == Code::Or || code == Code::Xor) && (bitsOfA & bitsOfB) == 0)
        return compute({Code::Add, type, type}, a, b, kFalse);
    if (!isConstant(b) || (code != Code::And && (code != Code::ShiftRight || bitsOfB == 0 || bitsOfB >= width)))
        return kNone;

    const auto apply = [&](Code other, Value value, std::uint64_t literal) {
        return compute({other, type, type}, value, constant(truncated(literal, width)), kFalse);
    };
    const Node inner = nodes_[a];
    const bool isNested = inner.kind == Kind::Operation && inner.from == type && isConstant(inner.operands[1]);
    const std::uint64_t innerBits = nodes_[inner.operands[1]].literal;
    if (code == Code::And) {
        const std::uint64_t kept = bitsOfA & bitsOfB;
        if (kept == 0 || kept == bitsOfA)
            return kept == 0 ? kFalse : a;
        if (const int zeros = std::countr_zero(kept); zeros > 0)
            return apply(Code::ShiftLeft, apply(Code::And, apply(Code::ShiftRight, a, zeros), kept >> zeros), zeros);
        return kept == bitsOfB ? kNone : apply(Code::And, a, kept);
    }
    const std::uint64_t shift = bitsOfB;
    if (bitsOfA >> shift == 0)
        return kFalse;
    if (isNested && inner.code == Code::ShiftRight && innerBits < width - shift)
        return apply(Code::ShiftRight, inner.operands[0], innerBits + shift);
    if (isNested && inner.code == Code::And)
        return apply(Code::And, apply(Code::ShiftRight, inner.operands[0], shift), innerBits >> shift);
    if (!isNested || inner.code != Code::Multiply || !std::has_single_bit(innerBits))
        return kNone;
    const auto left = static_cast<unsigned>(std::countr_zero(innerBits));
    const Value field = apply(Code::And, inner.operands[0], lowBits(width - left));
    return left <= shift ? apply(Code::ShiftRight, field, shift - left) : apply(Code::ShiftLeft, field, left - shift);
}

} // namespace passlens::symbolic
