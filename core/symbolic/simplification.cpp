// The rewrites that every optimiser makes, so that a value has one form before and after them. None changes a result by
// more than its rounding.
#include "core/symbolic/value_graph.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace passlens::symbolic {
namespace {

using Code = Operation::Code;
using Kind = Node::Kind;
using stepper::Number;

bool isAmong(Code code, std::initializer_list<Code> codes) {
    return std::ranges::count(codes, code) > 0;
}

/// Each leaf that is compared is a new condition, so a larger diagram is compared as a whole.
constexpr int kMostChoices = 32;

/// Whether the diagram has at most so many choices on all its paths together, and no undefined leaf.
bool fits(const ValueGraph& graph, Value value, int& budget) {
    const Node& node = graph[value];
    if (node.kind != Kind::Choice)
        return value != kUndefined;
    --budget;
    return budget >= 0 && fits(graph, node.operands[1], budget) && fits(graph, node.operands[2], budget);
}

/// Where signedness makes no difference, integers count as unsigned.
Operation withoutNeedlessSigns(Operation operation) {
    const bool ignoresSign = isAmong(operation.code, {Code::Add, Code::Subtract, Code::Multiply, Code::MultiplyAdd,
                                                      Code::Equal, Code::And, Code::Or, Code::Xor, Code::ShiftLeft}) ||
                             (operation.code == Code::Convert && operation.type.kind != Numeric::Kind::Float &&
                              operation.type.bits <= operation.from.bits);
    if (operation.type.kind == Numeric::Kind::Signed && operation.from.kind != Numeric::Kind::Float)
        operation.type.kind = Numeric::Kind::Unsigned;
    if (ignoresSign && operation.from.kind == Numeric::Kind::Signed)
        operation.from.kind = Numeric::Kind::Unsigned;
    return operation;
}

} // namespace

Value ValueGraph::compute(const Operation& given, Value a, Value b, Value c) {
    const Operation operation = withoutNeedlessSigns(given);
    const Code code = operation.code;
    if (code == Code::Select)
        return select(asCondition(a), b, c);
    if (code == Code::Offset || code == Code::Binding)
        return offset(given, a, b);
    if (a == kUndefined || b == kUndefined || c == kUndefined)
        return kUndefined;
    if (operation.from == kBool) {
        a = asCondition(a);
        b = asCondition(b);
        if (code == Code::And || code == Code::Or)
            return code == Code::And ? both(a, b) : either(a, b);
        if (code == Code::Xor || code == Code::Equal)
            return code == Code::Xor ? combine(a, opposite(b), b) : combine(a, b, opposite(b));
    }
    const std::array operands{a, b, c};
    const auto isFixed = [this](Value operand) { return isConstant(operand); };
    if (std::ranges::count_if(operands, isFixed) >= 2) {
        const std::size_t varying = (std::ranges::find_if_not(operands, isFixed) - operands.begin()) % operands.size();
        if (nodes_[operands.at(varying)].hasOnlyConstantLeaves)
            return foldedOverLeaves(operation, operands, varying);
    }
    if (code == Code::MultiplyAdd)
        return compute({Code::Add, operation.type, operation.from},
                       compute({Code::Multiply, operation.type, operation.from}, a, b, kFalse), c, kFalse);
    if (isAmong(code, {Code::Add, Code::Multiply, Code::Min, Code::Max, Code::Equal, Code::And, Code::Or, Code::Xor}) &&
        std::pair(isConstant(a), a) > std::pair(isConstant(b), b))
        std::swap(a, b);
    if (const Value simpler = simplified(operation, a, b); simpler != kNone)
        return simpler;
    const Value result = add({Kind::Operation, code, operation.type, operation.from, {a, b, c}});
    return operation.type == kBool ? asCondition(result) : result;
}

Value ValueGraph::foldedOverLeaves(const Operation& operation, std::array<Value, 3> operands, std::size_t varying) {
    const auto& [a, b, c] = operands;
    const Node node = nodes_[operands.at(varying)];
    if (node.kind == Kind::Constant) {
        const stepper::Cell cell = evaluate(operation, stepper::defined(nodes_[a].literal),
                                            stepper::defined(nodes_[b].literal), stepper::defined(nodes_[c].literal));
        return cell.isDefined() ? constant(cell.bits) : kUndefined;
    }
    const Hash key = hashOf("fold", operation.code, operation.type.kind, operation.type.bits, operation.from.kind,
                            operation.from.bits, a, b, c);
    if (const auto known = known_.find(key); known != known_.end())
        return known->second;
    operands.at(varying) = node.operands[1];
    const Value ifTrue = foldedOverLeaves(operation, operands, varying);
    operands.at(varying) = node.operands[2];
    const Value result = choice(node.operands[0], ifTrue, foldedOverLeaves(operation, operands, varying));
    return known_[key] = result;
}

/// kNone if there is no simpler form.
Value ValueGraph::simplified(const Operation& operation, Value a, Value b) {
    const auto& [code, type, from, result, first, second, third, detail] = operation;
    const bool isFloat = from.kind == Numeric::Kind::Float;
    const auto apply = [&](Code other, Value x, Value y) {
        return compute({other, operation.type, operation.from}, x, y, kFalse);
    };
    const auto number = [&](double value) {
        return constant(isFloat ? Number::of(operation.from, value).bits
                                : stepper::truncated(static_cast<std::int64_t>(value), operation.from.bits));
    };
    if ((code == Code::Convert && type == from) ||
        (a == b && isAmong(code, {Code::Min, Code::Max, Code::And, Code::Or})))
        return a;
    // c < x is the opposite of x < c + 1.
    if (code == Code::Less && !isFloat && isConstant(a)) {
        const Value next = compute({Code::Add, from, from}, a, kTrue, kFalse);
        return apply(Code::Less, a, next) == kTrue ? opposite(apply(Code::Less, b, next)) : kFalse;
    }
    if (const Value simpler = isFloat ? kNone : simplifiedByBits(operation, a, b); simpler != kNone || !isConstant(b))
        return simpler;
    const std::uint64_t bits = nodes_[b].literal;
    if ((b == kFalse && isAmong(code, {Code::Add, Code::Subtract, Code::Or, Code::Xor, Code::ShiftRight})) ||
        (b == kFalse && code == Code::Max && from.kind == Numeric::Kind::Unsigned) ||
        (b == number(1) && code == Code::Multiply) || (b == number(-1) && code == Code::And))
        return a;
    if (b == kFalse && !isFloat && isAmong(code, {Code::Multiply, Code::And}))
        return b;
    if (code == Code::Subtract)
        return apply(Code::Add, a, apply(Code::Subtract, kFalse, b));
    if (code == Code::ShiftLeft)
        return apply(Code::Multiply, a, apply(Code::ShiftLeft, kTrue, b));
    if (code == Code::Divide && isFloat && std::isnormal(Number::of(from, 1 / Number{from, bits}.value()).value()))
        return apply(Code::Multiply, a, apply(Code::Divide, number(1), b));
    if (from.kind == Numeric::Kind::Unsigned && std::has_single_bit(bits)) {
        if (code == Code::Divide)
            return apply(Code::ShiftRight, a, constant(std::countr_zero(bits)));
        if (code == Code::Remainder)
            return apply(Code::And, a, constant(bits - 1));
        if (code == Code::Less && bits == 1)
            return apply(Code::Equal, a, kFalse);
    }
    const Node inner = nodes_[a];
    // An optimiser compares after paths have joined, where the source compares on each.
    if (int budget = kMostChoices;
        code == Code::Equal && !isFloat && inner.kind == Kind::Choice && fits(*this, a, budget))
        return select(asCondition(inner.operands[0]), apply(code, inner.operands[1], b),
                      apply(code, inner.operands[2], b));
    if (code == Code::Equal && !isFloat && inner.kind == Kind::Operation && inner.from == from) {
        if (b == kFalse && isAmong(inner.code, {Code::Xor, Code::Subtract}))
            return apply(code, inner.operands[0], inner.operands[1]);
        if (inner.code == Code::Add && isConstant(inner.operands[1]))
            return apply(code, inner.operands[0], compute({Code::Subtract, from, from}, b, inner.operands[1], kFalse));
    }
    // Two additions of floats do not merge, since one may be there to round.
    if (inner.kind == Kind::Operation && inner.code == code && inner.from == from && isConstant(inner.operands[1]) &&
        (code == Code::Multiply || (!isFloat && isAmong(code, {Code::Add, Code::And}))))
        return apply(code, inner.operands[0], apply(code, inner.operands[1], b));
    return kNone;
}

/// An address is a constant one, with a step for each index that is not constant and for each binding.
Value ValueGraph::offset(const Operation& operation, Value base, Value index) {
    if (base == kUndefined || index == kUndefined)
        return kUndefined;
    if (index == kFalse)
        return base;
    const Node node = nodes_[base];
    if (operation.code == Code::Offset && isConstant(index)) {
        if (node.kind == Kind::Address) {
            const stepper::Address moved =
                stepper::Address::of(evaluate(operation, stepper::defined(node.literal),
                                              stepper::defined(nodes_[index].literal), stepper::defined(0))
                                         .bits);
            return address(moved);
        }
        if (node.kind == Kind::Operation && (node.code == Code::Offset || node.code == Code::Binding) &&
            !(node.code == Code::Offset && isConstant(node.operands[1]))) {
            Node step = node;
            step.operands[0] = offset(operation, node.operands[0], index);
            return add(step);
        }
    }
    return add({.kind = Kind::Operation,
                .code = operation.code,
                .operands = {base, index},
                .literal = operation.c | (std::uint64_t{operation.detail} << 32U)});
}

} // namespace passlens::symbolic
