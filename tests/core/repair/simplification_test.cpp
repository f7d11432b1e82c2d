#include "core/symbolic/value_graph.h"

#include <gtest/gtest.h>

#include <random>

namespace passlens::test {
namespace {

using stepper::Cell;
using stepper::defined;
using symbolic::Node;
using symbolic::Value;
using Code = Operation::Code;

/// An expression's node, and what it comes to without any simplification.
struct Term {
    Value value = symbolic::kFalse;
    Cell result = defined(0);
};

/// A function without operands stands for the input that `inputs` gives it.
Cell valueOf(const symbolic::ValueGraph& graph, Value value, const std::unordered_map<Value, Cell>& inputs) {
    const Node& node = graph[value];
    const auto operand = [&](std::size_t at) { return valueOf(graph, node.operands.at(at), inputs); };
    if (node.kind == Node::Kind::Constant)
        return defined(node.literal);
    if (node.kind == Node::Kind::Choice)
        return operand(operand(0).bits != 0 ? 1 : 2);
    if (node.kind == Node::Kind::Operation)
        return stepper::evaluate({node.code, node.type, node.from}, operand(0), operand(1), operand(2));
    return inputs.contains(value) ? inputs.at(value) : stepper::kUndefined;
}

TEST(Simplification, NoRewriteOfIntegersChangesAResult) {
    constexpr std::array kCodes{Code::Add,        Code::Subtract,   Code::Multiply,  Code::Divide,
                                Code::Remainder,  Code::And,        Code::And,       Code::Or,
                                Code::Xor,        Code::Min,        Code::ShiftLeft, Code::ShiftLeft,
                                Code::ShiftRight, Code::ShiftRight, Code::Equal,     Code::Less};
    std::mt19937_64 random(14);
    for (int trial = 0; trial < 20'000; ++trial) {
        const std::uint8_t bits = std::array<std::uint8_t, 3>{16, 32, 64}.at(trial % 3);
        symbolic::ValueGraph graph;
        std::unordered_map<Value, Cell> inputs;
        std::vector<Term> terms;
        for (const Hash name : {1, 2}) {
            terms.push_back({graph.function(name), defined(stepper::truncated(random(), bits))});
            inputs[terms.back().value] = terms.back().result;
        }
        for (int step = 0; step < 8; ++step) {
            const Code code = kCodes.at(random() % kCodes.size());
            const Numeric type{random() % 4 == 0 ? Numeric::Kind::Signed : Numeric::Kind::Unsigned, bits};
            const Operation operation{code, code == Code::Equal || code == Code::Less ? kBool : type, type};
            const std::uint64_t ones = stepper::truncated(UINT64_MAX, random() % (bits + 1));
            const bool shifts = code == Code::ShiftLeft || code == Code::ShiftRight;
            const std::uint64_t literal = stepper::truncated(
                shifts ? random() % bits
                       : std::array{ones, ones + 1, ones << (random() % bits), random() % 20}.at(random() % 4),
                bits);
            const Term a = random() % 2 == 0 ? terms.back() : terms[random() % terms.size()];
            const Term b = !shifts && random() % 3 == 0 ? terms[random() % terms.size()]
                                                        : Term{graph.constant(literal), defined(literal)};
            const Term term{graph.compute(operation, a.value, b.value, symbolic::kFalse),
                            stepper::evaluate(operation, a.result, b.result, defined(0))};
            if (!term.result.isDefined())
                continue;
            const Cell simplified = valueOf(graph, term.value, inputs);
            ASSERT_TRUE(simplified.isDefined()) << "trial " << trial << ", step " << step;
            ASSERT_EQ(simplified.bits, term.result.bits) << "trial " << trial << ", step " << step;
            terms.push_back(term);
        }
    }
}

} // namespace
} // namespace passlens::test
