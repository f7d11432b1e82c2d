// Which values of two graphs are equal.
//
// The problem. An optimiser reorders arithmetic, and a loop's values are defined in terms of themselves, so equal
// values need not have equal expressions, and the expressions have cycles.
//
// The approach. Each node gets two digests. The exact one is a hash of its structure. The algebraic one is its value
// as a polynomial in a large prime field, at a random point, so that sums and products agree however they are grouped
// (Gulwani and Necula's random interpretation). In both, a choice is c·a + (1 − c)·b, which does not depend on the
// order of its conditions. The values that loops carry start out equal if their first values are, and are then told
// apart by their next values, round by round, until no round splits any more. What is still equal then is equal by
// induction.
#pragma once

#include "core/symbolic/value_graph.h"

namespace passlens::symbolic {

struct ValueNumber {
    Hash exact = 0;
    Hash algebraic = 0; ///< Floats that share only this may differ by rounding.

    [[nodiscard]] bool matches(const ValueNumber& other) const {
        return exact == other.exact || algebraic == other.algebraic;
    }
};

class ValueNumbers {
public:
    /// Both must outlive this, and may get more nodes, though no more loops. Each of `assumed` is a value of the
    /// later graph, and one of the earlier that it is taken to equal.
    ValueNumbers(const ValueGraph& earlier, const ValueGraph& later, std::unordered_map<Value, Value> assumed = {});

    ValueNumber earlier(Value value) { return numberOf(sides_[0], value); }
    ValueNumber later(Value value) { return numberOf(sides_[1], value); }

private:
    struct Side {
        const ValueGraph& graph;
        std::vector<ValueNumber> numbers;
        std::vector<ValueNumber> lastRound;
    };

    ValueNumber numberOf(Side& side, Value value);
    [[nodiscard]] static ValueNumber compute(const Side& side, Value value);

    std::array<Side, 2> sides_;
    std::unordered_map<Value, Value> assumed_;
};

} // namespace passlens::symbolic
