// What both formats use to write an `Executable`, in ordinary arithmetic notation.
#pragma once

#include "core/exec/numbers.h"

#include <algorithm>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <stdexcept>
#include <unordered_map>

namespace passlens::stepper {

using Code = Operation::Code;

/// The interpreter lacks this. A run that reaches it ends, with the message as its reason.
class Unsupported : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

class Builder;

/// One scalar. Each operator adds an operation, which works in the type of its left operand.
struct Term {
    Builder* builder = nullptr;
    Register place = 0;
    Numeric type;

    [[nodiscard]] Term as(Numeric::Kind kind) const { return {builder, place, {kind, type.bits}}; }
    [[nodiscard]] Term asSigned() const { return as(Numeric::Kind::Signed); }
    [[nodiscard]] Term asUnsigned() const { return as(Numeric::Kind::Unsigned); }
    [[nodiscard]] Term to(Numeric other) const;
    /// A constant of this type.
    [[nodiscard]] Term like(double value) const;
    [[nodiscard]] Term apply(Code code, const Term& second, const Term& third) const;
    [[nodiscard]] Term apply(Code code, const Term& second) const { return apply(code, second, Term()); }
    [[nodiscard]] Term apply(Code code) const { return apply(code, Term(), Term()); }

    Term operator+(const Term& other) const { return apply(Code::Add, other); }
    Term operator-(const Term& other) const { return apply(Code::Subtract, other); }
    Term operator*(const Term& other) const { return apply(Code::Multiply, other); }
    Term operator/(const Term& other) const { return apply(Code::Divide, other); }
    Term operator&(const Term& other) const { return apply(Code::And, other); }
    Term operator|(const Term& other) const { return apply(Code::Or, other); }
    Term operator^(const Term& other) const { return apply(Code::Xor, other); }
    Term operator<<(const Term& other) const { return apply(Code::ShiftLeft, other); }
    Term operator>>(const Term& other) const { return apply(Code::ShiftRight, other); }
    Term operator<(const Term& other) const { return apply(Code::Less, other); }
    Term operator-() const { return *this * like(-1); }
    Term operator~() const;
    [[nodiscard]] Term equals(const Term& other) const { return apply(Code::Equal, other); }
    /// On a condition.
    [[nodiscard]] Term choose(const Term& ifTrue, const Term& ifFalse) const {
        return apply(Code::Select, ifTrue, ifFalse);
    }
};

using Terms = std::vector<Term>;

class Builder {
public:
    static constexpr std::uint64_t kMostScalarsInValue = 1U << 16U;

    explicit Builder(Executable& executable);

    Executable& out;

    [[nodiscard]] const Shape& shape(Index index) const { return out.shapes.at(index); }
    Index scalarShape(Numeric numeric);
    /// A stride of 0 packs the elements.
    Index sequenceShape(Shape::Kind kind, Index element, std::uint64_t length, std::uint64_t stride = 0);
    Index structShape(std::vector<ShapeMember> fields);
    /// The address of a new object.
    Term addObject(Object object);
    /// The address of an output that no variable stands for, such as a mesh shader's number of vertices.
    Term outputNamed(const std::string& name, Numeric type);

    Term constant(Numeric type, std::uint64_t bits);
    Term undefined(Numeric type);
    /// What a term holds unless the user overrides a specialisation constant; empty if that takes a run to tell.
    [[nodiscard]] std::optional<std::uint64_t> valueOf(const Term& term) const;
    void assume(const Term& term, std::uint64_t bits) { known_[term.place] = bits; }

    Operand allocate(Index shape);
    Terms termsOf(const Operand& operand);
    void assign(const Operand& target, std::span<const Term> terms);
    /// In consecutive registers.
    Register gather(std::span<const Term> terms);
    /// Gives `operation` a new register for its result.
    Term compute(Operation operation);
    void emit(const Operation& operation) { out.operations.push_back(operation); }
    void copy(const Operand& target, const Operand& source, Code code = Code::Copy, Index block = 0);

    /// `limit` is the number of elements, or 0 if any index will do.
    Term offset(const Term& address, const Term& index, std::uint64_t stride, std::uint32_t limit = 0);
    Term offset(const Term& address, std::uint32_t bytes);
    Term binding(const Term& address, const Term& index, std::uint32_t limit, std::uint32_t stride = 1);
    Operand load(const Term& address, Index layout);
    void store(const Term& address, const Operand& value, Index layout);
    Term load(const Term& address, Numeric type);
    void store(const Term& address, const Term& value);

    /// Blocks and targets are positions of instructions in the snapshot.
    void jump(Index block, std::uint32_t target, const Term& condition = {});
    void call(std::uint32_t target, const Operand& result);
    void leave(const Operand& result);
    /// Ends the run as `Unsupported` does, unless the condition holds.
    void stopUnless(const Term& condition, std::string reason);

    /// Adds the snapshot's next instruction. If `lower` throws `Unsupported`, the instruction ends the run, and this
    /// returns false.
    bool addInstruction(const std::function<Operand()>& lower);
    /// How little the operations of the instruction that was added last prove, if they do more than compute.
    [[nodiscard]] std::optional<Approximation::Kind> approximationNeeded() const;
    /// Says so of the instruction that was added last.
    void approximate(Approximation::Kind kind, Hash operation, std::vector<Operand> operands) {
        out.approximations.push_back({count(out.results) - 1, kind, operation, std::move(operands)});
    }
    void finish() { out.starts.push_back(out.operations.size()); }

private:
    Register reserve(std::uint64_t count);
    [[nodiscard]] std::uint32_t sizeOf(const Operand& operand) const {
        return operand.shape == kNone ? 0 : shape(operand.shape).scalars;
    }

    std::unordered_map<std::uint64_t, Register> constants_;
    std::unordered_map<Register, std::uint64_t> known_;
    std::map<std::pair<Numeric::Kind, std::uint8_t>, Index> scalarShapes_;
    std::map<std::string, Term> namedOutputs_;
    Register undefined_ = 0;
};

} // namespace passlens::stepper
