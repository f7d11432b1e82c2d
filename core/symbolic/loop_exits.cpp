// One form for what a loop leaves behind, however an optimiser has reshaped the loop.
//
// Arithmetic and choices move out of the loop, so that only what they start from is an `Exit`. A loop that counts up by
// one ends when its counter equals the bound, which also says what each other counter has come to. A loop that tests at
// its top can be given the form of one that tests at its bottom.
#include "core/symbolic/value_graph.h"

#include <algorithm>

namespace passlens::symbolic {
namespace {

using Code = Operation::Code;
using Kind = Node::Kind;

bool isCarriedBy(const SummarisedLoop& loop, const Node& node) {
    return node.kind == Kind::Carried && node.loopDepth == loop.depth;
}

/// Whether it follows from its operands alone.
bool isFormula(const Node& node) {
    return node.kind == Kind::Choice || (node.kind == Kind::Operation && node.code < Code::Select);
}

/// The value as another plus a constant.
std::pair<Value, Value> withoutAddend(const ValueGraph& graph, Value value, Numeric type) {
    const Node& node = graph[value];
    const bool isSum = node.kind == Kind::Operation && node.code == Code::Add && node.from == type;
    return isSum && graph.isConstant(node.operands[1]) ? std::pair(node.operands[0], node.operands[1])
                                                       : std::pair(value, kFalse);
}

/// The constant that each iteration adds to it, or kNone.
Value stepOf(const ValueGraph& graph, const SummarisedLoop& loop, Value value, Numeric type) {
    if (!isCarriedBy(loop, graph[value]))
        return kNone;
    const auto [base, step] = withoutAddend(graph, graph[value].operands[1], type);
    return base == value && step != kFalse ? step : kNone;
}

} // namespace

Value ValueGraph::rebuilt(Node node, Value a, Value b, Value c) {
    return node.kind == Kind::Choice ? select(asCondition(a), b, c)
                                     : compute({node.code, node.type, node.from}, a, b, c);
}

void ValueGraph::setRepeats(SummarisedLoop& loop, Value entered, Value repeats) {
    loop.repeats = repeats;
    const Node diagram = nodes_[repeats];
    const Node test = nodes_[diagram.operands[0]];
    const bool isLess = test.code == Code::Less;
    if (diagram.kind != Kind::Choice || test.kind != Kind::Operation || (!isLess && test.code != Code::Equal) ||
        test.from.kind == Numeric::Kind::Float || diagram.operands[1] != (isLess ? kTrue : kFalse) ||
        diagram.operands[2] != (isLess ? kFalse : kTrue))
        return;
    const Numeric type{Numeric::Kind::Unsigned, test.from.bits};
    const bool isSwapped = !isLess && nodes_[test.operands[0]].loopDepth < loop.depth;
    const Value tested = test.operands.at(isSwapped ? 1 : 0);
    const Value bound = test.operands.at(isSwapped ? 0 : 1);
    const auto [counter, addend] = withoutAddend(*this, tested, type);
    if (nodes_[bound].loopDepth >= loop.depth || stepOf(*this, loop, counter, type) != kTrue)
        return;
    const Value first = nodes_[counter].operands[0];
    const Value firstTested = compute({Code::Add, type, type}, first, addend, kFalse);
    const auto less = [&](Value one, Value other) { return asCondition(rebuilt(test, one, other, kFalse)); };
    // A counter that starts beyond its bound ends the loop without meeting it.
    if (isLess && both(entered, less(bound, firstTested)) != kFalse &&
        (addend != kTrue || both(entered, opposite(less(first, bound))) != kFalse))
        return;
    loop.repeats = opposite(asCondition(compute({Code::Equal, kBool, type}, tested, bound, kFalse)));
    loop.counterType = type;
    loop.lastIteration = compute({Code::Subtract, type, type}, bound, firstTested, kFalse);
}

/// With each value that the loop carries replaced by one of its operands. kNone if that cannot be said.
Value ValueGraph::substituted(const SummarisedLoop& loop, Value value, std::size_t operand, int depth) {
    const Node node = nodes_[value];
    if (node.loopDepth < loop.depth)
        return value;
    if (isCarriedBy(loop, node))
        return node.operands.at(operand);
    std::array operands = node.operands;
    for (Value& each : operands)
        if (each = isFormula(node) && depth > 0 ? substituted(loop, each, operand, depth - 1) : kNone; each == kNone)
            return kNone;
    return rebuilt(node, operands[0], operands[1], operands[2]);
}

void ValueGraph::rotate(SummarisedLoop& loop, Value entered, std::span<const Value> carried) {
    constexpr int kDeepestTest = 8;
    const Value guard = substituted(loop, loop.repeats, 0, kDeepestTest);
    if (guard == kNone || guard == kUndefined)
        return;
    SummarisedLoop rotated{loop.name, loop.depth};
    setRepeats(rotated, both(entered, guard), asCondition(substituted(loop, loop.repeats, 1, kDeepestTest)));
    for (const Value value : carried) {
        const Node node = nodes_[value];
        noteExitValue(loop, value, select(guard, afterLoop(rotated, node.operands[1]), node.operands[0]));
    }
}

void ValueGraph::noteExitValue(SummarisedLoop& loop, Value value, Value result) {
    loop.exitValues[value] = result;
    if (!isConstant(result))
        nodes_[result].isExitValue = true;
}

/// For one that is no formula.
Value ValueGraph::exitOf(const SummarisedLoop& loop, Value value) {
    const Numeric type = loop.counterType;
    if (const Value step = loop.lastIteration == kNone ? kNone : stepOf(*this, loop, value, type); step != kNone)
        return compute({Code::Add, type, type}, nodes_[value].operands[0],
                       compute({Code::Multiply, type, type}, loop.lastIteration, step, kFalse), kFalse);
    return add({.kind = Kind::Exit,
                .operands = {value, loop.repeats},
                .literal = loop.name,
                .loopDepth = static_cast<std::uint16_t>(loop.depth - 1)});
}

Value ValueGraph::afterLoop(SummarisedLoop& loop, Value value) {
    const auto known = [&](Value each) {
        const auto found = loop.exitValues.find(each);
        if (found != loop.exitValues.end())
            return found->second;
        return nodes_[each].loopDepth < loop.depth ? each : kNone;
    };
    for (std::vector pending{value}; !pending.empty();) {
        const Value next = pending.back();
        const Node node = nodes_[next];
        const auto& [a, b, c] = node.operands;
        if (known(next) != kNone) {
            pending.pop_back();
        } else if (!isFormula(node)) {
            noteExitValue(loop, next, exitOf(loop, next));
        } else if (known(a) != kNone && known(b) != kNone && known(c) != kNone) {
            noteExitValue(loop, next, rebuilt(node, known(a), known(b), known(c)));
        } else {
            // The leaves first, so that the new conditions have the order of the old.
            pending.insert(pending.end(), {a, c, b});
        }
    }
    return known(value);
}

} // namespace passlens::symbolic
