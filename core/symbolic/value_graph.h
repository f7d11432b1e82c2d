// The values of a shader as expressions, one node for each scalar. Equal expressions are one node.
//
// A value that depends on the path is a decision diagram: a tree of `Choice` nodes, ordered by their conditions, whose
// leaves are plain values. A phi and the select that an optimiser makes of it are therefore the same node. A boolean is
// such a diagram with the leaves 0 and 1.
#pragma once

#include "core/exec/numbers.h"

#include <span>
#include <stdexcept>
#include <unordered_map>

namespace passlens::symbolic {

using Value = Index;
inline constexpr Value kUndefined = 0;
inline constexpr Value kFalse = 1; ///< The constant 0, of any type.
inline constexpr Value kTrue = 2;
inline constexpr Value kUnknown = 3; ///< What a variable has where its record says nothing of use.

/// The shader is past a limit of the analysis. The message says which.
struct TooComplex : std::runtime_error {
    using std::runtime_error::runtime_error;
};

struct Node {
    enum class Kind : std::uint8_t {
        Undefined,
        Constant,  ///< `literal` is its bits.
        Address,   ///< The same, of a `stepper::Address`.
        Operation, ///< `code` of the operands. For an offset, `literal` has the stride and, above it, the limit.
        Function,  ///< Some function of the operands, which `literal` names.
        Choice,    ///< The second operand if the first holds, and otherwise the third.
        Carried,   ///< At the head of the loop `literal`: at first the first operand, and then the second.
        Exit,      ///< The first operand, in the iteration of the loop `literal` in which the second does not hold.
        Cell,      ///< Whatever the cell `literal` holds when it is looked at.
    };
    Kind kind = Kind::Undefined;
    Operation::Code code = Operation::Code::Copy;
    Numeric type;
    Numeric from;
    std::array<Value, 3> operands{};
    std::uint64_t literal = 0;
    std::uint64_t possibleBits = UINT64_MAX; ///< Any other is known to be 0.
    std::uint16_t loopDepth = 0;             ///< Of the innermost loop whose iterations it differs between.
    bool hasUndefinedLeaf = false;
    bool hasOnlyConstantLeaves = false;
    bool isExitValue = false; ///< Some loop leaves it behind.
};

/// A loop whose iterations are not told apart.
struct SummarisedLoop {
    Hash name = 0;
    std::uint16_t depth = 0;
    Value repeats = kFalse;
    Value lastIteration = kNone; ///< Counted from 0, if a counter tells.
    Numeric counterType;
    std::unordered_map<Value, Value> exitValues;
};

class ValueGraph {
public:
    ValueGraph();

    const Node& operator[](Value value) const { return nodes_[value]; }
    /// A node comes after its operands, apart from the second of a `Carried` one.
    [[nodiscard]] Index size() const { return count(nodes_); }
    [[nodiscard]] bool isConstant(Value value) const { return nodes_[value].kind == Node::Kind::Constant; }

    /// What each object is called at every stage.
    std::vector<Hash> objectNames;

    Value constant(std::uint64_t bits) { return add({.kind = Node::Kind::Constant, .literal = bits}); }
    Value address(stepper::Address place) { return add({.kind = Node::Kind::Address, .literal = place.bits()}); }
    Value cell(Index cell) { return add({.kind = Node::Kind::Cell, .literal = static_cast<std::uint64_t>(cell)}); }
    /// With a `loopDepth`, it may differ between the iterations of that loop though its operands do not.
    Value function(Hash name, std::span<const Value> operands, std::uint16_t loopDepth = 0);
    Value function(Hash name, std::initializer_list<Value> operands = {}) {
        return function(name, std::span(operands));
    }
    /// For an operation from `Add` to `Binding`. It is folded and simplified. In simplification.cpp.
    Value compute(const Operation& given, Value a, Value b, Value c);

    // These are in decision_diagrams.cpp. A condition is a diagram with the leaves 0 and 1.
    Value asCondition(Value value);
    Value both(Value one, Value other) { return combine(one, other, kFalse); }
    Value either(Value one, Value other) { return combine(one, kTrue, other); }
    // NOLINTNEXTLINE(readability-suspicious-call-argument): swapping the two is what negates it.
    Value opposite(Value condition) { return combine(condition, kFalse, kTrue); }
    Value select(Value condition, Value ifTrue, Value ifFalse);
    /// A simpler value that equals `value` wherever `condition` holds.
    Value assuming(Value condition, Value value);
    /// Those of a diagram, or the value itself.
    [[nodiscard]] std::vector<Value> leavesOf(Value value) const;

    Value carried(const SummarisedLoop& loop, Value first);
    void setNext(Value carried, Value next) { nodes_[carried].operands[1] = next; }

    // These are in loop_exits.cpp, for a loop whose carried values are complete. It runs where `entered` holds.
    void setRepeats(SummarisedLoop& loop, Value entered, Value repeats);
    /// Gives what leaves a loop that tests at its top the form that it has once the test is at the bottom.
    void rotate(SummarisedLoop& loop, Value entered, std::span<const Value> carried);
    /// What a value of the loop's last iteration is to the code after it.
    Value afterLoop(SummarisedLoop& loop, Value value);

private:
    Value add(Node node);
    Value simplified(const Operation& operation, Value a, Value b);
    // These two are in bit_fields.cpp.
    Value simplifiedByBits(const Operation& operation, Value a, Value b);
    [[nodiscard]] std::uint64_t possibleBitsOf(const Node& node) const;
    Value rebuilt(Node node, Value a, Value b, Value c);
    Value substituted(const SummarisedLoop& loop, Value value, std::size_t operand, int depth);
    Value exitOf(const SummarisedLoop& loop, Value value);
    void noteExitValue(SummarisedLoop& loop, Value value, Value result);
    Value offset(const Operation& operation, Value base, Value index);
    Value foldedOverLeaves(const Operation& operation, std::array<Value, 3> operands, std::size_t varying);
    Value combine(Value condition, Value ifTrue, Value ifFalse);
    Value choose(Value condition, Value ifTrue, Value ifFalse);
    Value constrain(Value value, Value care);
    Value choice(Value condition, Value ifTrue, Value ifFalse);
    [[nodiscard]] Value topOf(Value value) const;
    [[nodiscard]] Value branchOf(Value value, Value test, bool holds) const;
    void takeStep();

    std::vector<Node> nodes_;
    std::unordered_map<Hash, Value> known_; // Nodes, and the results of operations on diagrams.
    Index stepsLeft_ = 0;
};

} // namespace passlens::symbolic
