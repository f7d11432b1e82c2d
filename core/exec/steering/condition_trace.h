// The branches of one run, as expressions of the inputs that a search may change.
#pragma once

#include "core/exec/invocation.h"

#include <unordered_map>

namespace passlens::stepper {

class ConditionTrace {
public:
    /// A constant, an input, or an operation on earlier nodes.
    struct Node {
        Operation operation{Operation::Code::Copy};
        std::array<Index, 3> operands{kNone, kNone, kNone};
        std::uint64_t bits = 0;
        Index input = kNone;
    };

    /// A branch, or the test that an index is in bounds.
    struct Condition {
        Index node = kNone; ///< kNone if it depends on no input, or only through an earlier branch or an index.
        bool holds = false;
        std::size_t operation = 0; ///< Its position in the executable.
        bool isBound = false;
    };

    /// Both must outlive this.
    ConditionTrace(const Executable& executable, const Inputs& inputs);

    /// For `Invocation::Observer`.
    void observe(const Operation& operation, Invocation& invocation);

    std::vector<Node> nodes;
    std::vector<NamedNumber> inputs;
    std::vector<Condition> conditions; ///< In order, and only the first few turns of each.
    /// By twice the position of a branch, plus 1 if it was taken: how often.
    std::vector<std::uint8_t> outcomes;

private:
    /// kNone if the register does not depend on an input.
    [[nodiscard]] Index nodeOf(Register place, const Invocation& invocation) const;
    Index add(const Node& node) { return append(nodes, node); }
    Index constant(std::uint64_t bits) { return add({.bits = bits}); }
    Index combine(Operation::Code code, Index left, std::uint64_t right);
    Index input(const NamedNumber& named);
    Index idOf(std::string_view name, std::size_t axis, const Launch& launch);
    Index loaded(Address address, std::uint64_t offset, Numeric type, Invocation& invocation);
    void compute(const Operation& operation, const Invocation& invocation);
    void access(const Operation& operation, Invocation& invocation);
    void note(const Operation& operation, Index node, bool holds, bool isBound);

    const Executable& executable_;
    const Inputs& given_;
    std::vector<Index> nodeOfRegister_;
    std::unordered_map<std::uint64_t, Index> nodeOfPlace_;
    std::map<std::string, Index> inputOfName_;
    std::vector<const Operation*> calls_;
    Register cameFrom_ = 0;
};

} // namespace passlens::stepper
