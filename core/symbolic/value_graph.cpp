#include "core/symbolic/value_graph.h"

#include <algorithm>

namespace passlens::symbolic {

using Kind = Node::Kind;

ValueGraph::ValueGraph() {
    nodes_.push_back({.hasUndefinedLeaf = true});
    constant(0);
    constant(1);
    function(hashOf("unknown"));
}

Value ValueGraph::add(Node node) {
    constexpr Index kMostNodes = 4'000'000;
    const auto& [a, b, c] = node.operands;
    const auto [known, isNew] = known_.try_emplace(hashOf(node.kind, node.code, node.type.kind, node.type.bits,
                                                          node.from.kind, node.from.bits, a, b, c, node.literal),
                                                   size());
    if (!isNew)
        return known->second;
    if (size() >= kMostNodes)
        throw TooComplex(concat("it has more than ", kMostNodes, " values"));
    if (node.kind != Kind::Exit)
        node.loopDepth = std::max({node.loopDepth, nodes_[a].loopDepth, nodes_[b].loopDepth, nodes_[c].loopDepth});
    node.hasUndefinedLeaf = node.kind == Kind::Choice && (nodes_[b].hasUndefinedLeaf || nodes_[c].hasUndefinedLeaf);
    node.hasOnlyConstantLeaves =
        node.kind == Kind::Constant ||
        (node.kind == Kind::Choice && nodes_[b].hasOnlyConstantLeaves && nodes_[c].hasOnlyConstantLeaves);
    node.possibleBits = possibleBitsOf(node);
    return append(nodes_, node);
}

Value ValueGraph::function(Hash name, std::span<const Value> operands, std::uint16_t loopDepth) {
    Node node{.kind = Kind::Function, .literal = mix(name, operands.size()), .loopDepth = loopDepth};
    std::size_t filled = 0;
    for (const Value operand : operands) {
        if (filled == node.operands.size()) {
            node.operands = {add(node)};
            filled = 1;
        }
        node.operands.at(filled++) = operand;
    }
    return add(node);
}

Value ValueGraph::carried(const SummarisedLoop& loop, Value first) {
    return append(nodes_,
                  Node{.kind = Kind::Carried, .operands = {first}, .literal = loop.name, .loopDepth = loop.depth});
}

} // namespace passlens::symbolic
