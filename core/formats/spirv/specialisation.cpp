#include "core/formats/spirv/specialisation.h"

#include <algorithm>

namespace passlens::spirv {
namespace {

using enum spv::Op;

constexpr Index kUnknown = 0;
constexpr std::uint32_t kMostComponents = 16;
constexpr std::size_t kFirstOperand = 3;

std::uint64_t zeroExtended(std::int64_t value, std::uint32_t width) {
    return static_cast<std::uint64_t>(value) << (64 - width) >> (64 - width);
}

std::optional<std::int64_t> divided(spv::Op code, std::int64_t x, std::int64_t y) {
    if (y == 0 || (y == -1 && x == INT64_MIN))
        return std::nullopt;
    if (code == OpSDiv)
        return x / y;
    const std::int64_t rest = x % y;
    return code == OpSMod && rest != 0 && (rest < 0) != (y < 0) ? rest + y : rest;
}

} // namespace

DefaultValues::DefaultValues(const Module& module) : module_(module) {
    // Most modules have none, and thousands of plain constants.
    if (std::ranges::none_of(module.globals(),
                             [](const Op& op) { return op.code >= OpSpecConstantTrue && op.code <= OpSpecConstantOp; }))
        return;
    for (const Op& op : module.globals())
        if (const Index value = evaluate(op); value != kUnknown)
            valueOfId_[op.result] = value;
}

std::optional<std::int64_t> DefaultValues::integer(Id id) const {
    const std::optional<Scalar>& scalar = values_[valueOf(id)].scalar;
    const Op* type = scalar ? module_.definition(module_.definition(id)->type, OpTypeInt) : nullptr;
    if (!scalar || type == nullptr)
        return module_.integer(id);
    return type->word(3) != 0 ? scalar->value : static_cast<std::int64_t>(zeroExtended(scalar->value, scalar->width));
}

Index DefaultValues::valueOf(Id id) const {
    const auto found = valueOfId_.find(id);
    return found == valueOfId_.end() ? kUnknown : found->second;
}

Index DefaultValues::partOf(Index whole, std::uint32_t position) const {
    return position < values_[whole].parts.size() ? values_[whole].parts[position] : kUnknown;
}

Index DefaultValues::addScalar(Id type, std::optional<std::int64_t> value) {
    std::uint32_t width = module_.definition(type, OpTypeBool) == nullptr ? 0 : 1;
    if (const Op* integer = module_.definition(type, OpTypeInt))
        width = integer->word(2);
    if (!value || width == 0 || width > 64)
        return kUnknown;
    const auto shifted = static_cast<std::int64_t>(static_cast<std::uint64_t>(*value) << (64 - width));
    return append(values_, Value{Scalar{shifted >> (64 - width), width}, {}});
}

Index DefaultValues::addComposite(std::vector<Index> parts) {
    return append(values_, Value{std::nullopt, std::move(parts)});
}

Index DefaultValues::evaluate(const Op& op) {
    switch (op.code) {
    case OpConstantTrue:
    case OpSpecConstantTrue:
        return addScalar(op.type, 1);
    case OpConstantFalse:
    case OpSpecConstantFalse:
    case OpConstantNull:
        if (const Op* vector = module_.definition(op.type, OpTypeVector))
            return addComposite(std::vector(std::min(vector->word(3), kMostComponents), addScalar(vector->word(2), 0)));
        return addScalar(op.type, 0);
    case OpConstant:
    case OpSpecConstant:
        return addScalar(op.type, static_cast<std::int64_t>(std::uint64_t{op.word(4)} << 32U | op.word(3)));
    case OpConstantComposite:
    case OpSpecConstantComposite: {
        std::vector<Index> parts;
        for (const Id part : op.words.subspan(kFirstOperand))
            parts.push_back(valueOf(part));
        return addComposite(std::move(parts));
    }
    case OpSpecConstantOp:
        return evaluateOperation(op);
    default:
        return kUnknown;
    }
}

Index DefaultValues::evaluateOperation(const Op& op) {
    const auto code = static_cast<spv::Op>(op.word(kFirstOperand));
    const auto literalsAfter = [&op](std::size_t ids) {
        return op.words.subspan(std::min(op.words.size(), kFirstOperand + 1 + ids));
    };
    const std::array operands{valueOf(op.word(kFirstOperand + 1)), valueOf(op.word(kFirstOperand + 2)),
                              valueOf(op.word(kFirstOperand + 3))};
    if (code == OpCompositeExtract) {
        Index part = operands[0];
        for (const std::uint32_t position : literalsAfter(1))
            part = partOf(part, position);
        return part;
    }
    if (code == OpCompositeInsert)
        return literalsAfter(2).size() > kDeepestNesting ? kUnknown
                                                         : inserted(operands[0], operands[1], literalsAfter(2));
    if (code != OpVectorShuffle)
        return applyToComponents(code, op.type,
                                 std::span(operands).first(std::min(literalsAfter(0).size(), operands.size())));
    const auto first = static_cast<std::uint32_t>(values_[operands[0]].parts.size());
    std::vector<Index> parts;
    for (const std::uint32_t position : literalsAfter(2))
        parts.push_back(position < first ? partOf(operands[0], position) : partOf(operands[1], position - first));
    return first == 0 ? kUnknown : addComposite(std::move(parts));
}

Index DefaultValues::inserted(Index part, Index whole, std::span<const std::uint32_t> path) {
    if (path.empty())
        return part;
    std::vector<Index> parts = values_[whole].parts;
    if (path.front() >= parts.size())
        return kUnknown;
    parts[path.front()] = inserted(part, parts[path.front()], path.subspan(1));
    return addComposite(std::move(parts));
}

Index DefaultValues::applyToComponents(spv::Op code, Id type, std::span<const Index> operands) {
    if (operands.empty())
        return kUnknown;
    const std::optional<Scalar> x = values_[operands.front()].scalar;
    if (x && code == OpSelect)
        return operands.size() == 3 ? operands[x->value != 0 ? 1 : 2] : kUnknown;
    if (const std::optional<Scalar> y = values_[operands.back()].scalar; x && y)
        return addScalar(type, compute(code, *x, *y));
    const Op* vector = module_.definition(type, OpTypeVector);
    if (vector == nullptr || module_.definition(vector->word(2), OpTypeVector) != nullptr)
        return kUnknown;
    std::vector<Index> parts;
    for (std::uint32_t component = 0; component < std::min(vector->word(3), kMostComponents); ++component) {
        std::vector<Index> scalars;
        for (const Index operand : operands)
            scalars.push_back(partOf(operand, component));
        parts.push_back(applyToComponents(code, vector->word(2), scalars));
    }
    return addComposite(std::move(parts));
}

std::optional<std::int64_t> DefaultValues::compute(spv::Op code, const Scalar& x, const Scalar& y) {
    const std::uint64_t a = zeroExtended(x.value, x.width);
    const std::uint64_t b = zeroExtended(y.value, y.width);
    const auto bits = [](std::uint64_t result) { return std::optional(static_cast<std::int64_t>(result)); };
    switch (code) {
    case OpSConvert:
        return x.value;
    case OpUConvert:
        return bits(a);
    case OpSNegate:
        return bits(0 - a);
    case OpNot:
    case OpLogicalNot:
        return bits(~a);
    case OpIAdd:
        return bits(a + b);
    case OpISub:
        return bits(a - b);
    case OpIMul:
        return bits(a * b);
    case OpUDiv:
        return b == 0 ? std::nullopt : bits(a / b);
    case OpUMod:
        return b == 0 ? std::nullopt : bits(a % b);
    case OpSDiv:
    case OpSRem:
    case OpSMod:
        return divided(code, x.value, y.value);
    case OpShiftLeftLogical:
        return b < x.width ? bits(a << b) : std::nullopt;
    case OpShiftRightLogical:
        return b < x.width ? bits(a >> b) : std::nullopt;
    case OpShiftRightArithmetic:
        return b < x.width ? std::optional(x.value >> b) : std::nullopt;
    case OpBitwiseOr:
    case OpLogicalOr:
        return bits(a | b);
    case OpBitwiseAnd:
    case OpLogicalAnd:
        return bits(a & b);
    case OpBitwiseXor:
        return bits(a ^ b);
    case OpIEqual:
    case OpLogicalEqual:
        return a == b;
    case OpINotEqual:
    case OpLogicalNotEqual:
        return a != b;
    case OpULessThan:
        return a < b;
    case OpULessThanEqual:
        return a <= b;
    case OpUGreaterThan:
        return a > b;
    case OpUGreaterThanEqual:
        return a >= b;
    case OpSLessThan:
        return x.value < y.value;
    case OpSLessThanEqual:
        return x.value <= y.value;
    case OpSGreaterThan:
        return x.value > y.value;
    case OpSGreaterThanEqual:
        return x.value >= y.value;
    default:
        return std::nullopt;
    }
}

} // namespace passlens::spirv
