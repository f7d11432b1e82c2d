// Ordered decision diagrams, with the newest condition at the root so that one more branch adds one node.
#include "core/symbolic/value_graph.h"

#include <algorithm>
#include <unordered_set>

namespace passlens::symbolic {
namespace {

using Kind = Node::Kind;

/// For one operation, since a diagram can grow exponentially.
constexpr Index kMostSteps = 10'000;

struct OutOfSteps : TooComplex {
    OutOfSteps() : TooComplex("its branches depend on each other in too many ways") {}
};

} // namespace

void ValueGraph::takeStep() {
    if (--stepsLeft_ < 0)
        throw OutOfSteps();
}

Value ValueGraph::topOf(Value value) const {
    return nodes_[value].kind == Kind::Choice ? nodes_[value].operands[0] : kNone;
}

Value ValueGraph::branchOf(Value value, Value test, bool holds) const {
    return topOf(value) == test ? nodes_[value].operands.at(holds ? 1 : 2) : value;
}

Value ValueGraph::choice(Value condition, Value ifTrue, Value ifFalse) {
    return ifTrue == ifFalse ? ifTrue : add({.kind = Kind::Choice, .operands = {condition, ifTrue, ifFalse}});
}

Value ValueGraph::choose(Value condition, Value ifTrue, Value ifFalse) {
    if (condition == kTrue || condition == kFalse || ifTrue == ifFalse)
        return condition == kTrue ? ifTrue : ifFalse;
    if (ifTrue == kTrue && ifFalse == kFalse)
        return condition;
    const Hash key = hashOf("choose", condition, ifTrue, ifFalse);
    if (const auto known = known_.find(key); known != known_.end())
        return known->second;
    takeStep();
    const Value top = std::max({topOf(condition), topOf(ifTrue), topOf(ifFalse)});
    const auto branch = [&](bool holds) {
        return choose(branchOf(condition, top, holds), branchOf(ifTrue, top, holds), branchOf(ifFalse, top, holds));
    };
    const Value holds = branch(true);
    const Value result = choice(top, holds, branch(false));
    return known_[key] = result;
}

/// Coudert and Madre's generalised cofactor. Conditions that exclude each other still do afterwards.
Value ValueGraph::constrain(Value value, Value care) {
    if (care == kTrue || care == kFalse || nodes_[value].kind != Kind::Choice)
        return value;
    if (value == care)
        return kTrue;
    const Hash key = hashOf("constrain", value, care);
    if (const auto known = known_.find(key); known != known_.end())
        return known->second;
    takeStep();
    const Value top = std::max(topOf(value), topOf(care));
    const auto branch = [&](bool holds) { return constrain(branchOf(value, top, holds), branchOf(care, top, holds)); };
    const bool mayHold = branchOf(care, top, true) != kFalse;
    Value result = branch(mayHold);
    if (mayHold && branchOf(care, top, false) != kFalse)
        result = choice(top, result, branch(false));
    return known_[key] = result;
}

Value ValueGraph::combine(Value condition, Value ifTrue, Value ifFalse) {
    stepsLeft_ = kMostSteps;
    return choose(condition, ifTrue, ifFalse);
}

Value ValueGraph::select(Value condition, Value ifTrue, Value ifFalse) try {
    return combine(condition, ifTrue, ifFalse);
} catch (const OutOfSteps&) {
    return function(hashOf("select"), {condition, ifTrue, ifFalse});
}

Value ValueGraph::assuming(Value condition, Value value) try {
    stepsLeft_ = kMostSteps;
    return constrain(value, condition);
} catch (const OutOfSteps&) {
    return value;
}

Value ValueGraph::asCondition(Value value) {
    const Node node = nodes_[value];
    if (node.kind == Kind::Constant)
        return node.literal == 0 ? kFalse : kTrue;
    if (node.kind != Kind::Choice)
        return choice(value == kUndefined ? function(hashOf("undefined")) : value, kTrue, kFalse);
    const Hash key = hashOf("condition", value);
    if (const auto known = known_.find(key); known != known_.end())
        return known->second;
    const Value ifTrue = asCondition(node.operands[1]);
    const Value ifFalse = asCondition(node.operands[2]);
    const Value result = combine(choice(node.operands[0], kTrue, kFalse), ifTrue, ifFalse);
    return known_[key] = result;
}

std::vector<Value> ValueGraph::leavesOf(Value value) const {
    if (nodes_[value].kind != Kind::Choice)
        return {value};
    std::vector<Value> leaves;
    std::unordered_set<Value> seen;
    for (std::vector<Value> pending{value}; !pending.empty();) {
        const Value next = pending.back();
        pending.pop_back();
        if (!seen.insert(next).second)
            continue;
        if (nodes_[next].kind == Kind::Choice)
            pending.insert(pending.end(), {nodes_[next].operands[1], nodes_[next].operands[2]});
        else
            leaves.push_back(next);
    }
    return leaves;
}

} // namespace passlens::symbolic
