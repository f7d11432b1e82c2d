#include "core/formats/spirv/record_reader.h"

#include <array>

namespace passlens::spirv {
namespace {

constexpr std::array<std::string_view, 10> kOperationNames{"deref", "plus",   "minus",       "plus",     "bit piece",
                                                           "swap",  "xderef", "stack value", "constant", "fragment"};

/// Nothing unless the operations are one BitPiece, or add and subtract constants.
std::optional<Derivation> derivationOf(const Op& expression, const Module& module) {
    // Each entry of the stack is a multiple of the value, plus a number.
    std::vector<std::pair<std::int64_t, std::int64_t>> stack{{1, 0}};
    for (std::size_t position = 0; position < expression.operandCount(); ++position) {
        const Op* operation = module.definition(expression.operand(position), DebugOp::Operation);
        if (operation == nullptr)
            return std::nullopt;
        const std::uint32_t code = module.number(*operation, DebugOperation::OpCode);
        const auto step = static_cast<Operation>(std::min<std::uint32_t>(code, UINT8_MAX));
        const std::uint32_t number = module.number(*operation, DebugOperation::Offset);
        if (step == Operation::BitPiece && expression.operandCount() == 1)
            return Derivation{number, module.number(*operation, DebugOperation::Size)};
        if (step == Operation::Constu) {
            stack.emplace_back(0, number);
        } else if (step == Operation::PlusUconst) {
            stack.back().second += number;
        } else if (step == Operation::Swap && stack.size() > 1) {
            std::swap(stack.back(), stack[stack.size() - 2]);
        } else if ((step == Operation::Plus || step == Operation::Minus) && stack.size() > 1) {
            const auto [multiple, addend] = stack.back();
            stack.pop_back();
            stack.back().first += step == Operation::Plus ? multiple : -multiple;
            stack.back().second += step == Operation::Plus ? addend : -addend;
        } else if (step != Operation::StackValue && step != Operation::Fragment) {
            return std::nullopt;
        }
    }
    return stack.size() == 1 ? std::optional(Derivation{0, 0, stack[0].first < 0, stack[0].second}) : std::nullopt;
}

/// Moves a fragment into the piece and spells out the rest. Returns whether the expression starts with a load.
bool applyExpression(const Op& expression, const Module& module, DebugInfoReader& descriptions, Record& record) {
    bool loads = false;
    std::vector<std::string> rest;
    for (std::size_t position = 0; position < expression.operandCount(); ++position) {
        const Op* operation = module.definition(expression.operand(position), DebugOp::Operation);
        if (operation == nullptr) {
            descriptions.reportOperand(expression, "operation", expression.operand(position), "a DebugOperation");
            continue;
        }
        const std::uint32_t code = module.number(*operation, DebugOperation::OpCode);
        const auto step = static_cast<Operation>(std::min<std::uint32_t>(code, UINT8_MAX));
        if (step == Operation::Deref && position == 0) {
            loads = true;
        } else if (step == Operation::Fragment) {
            record.piece.offsetBits = module.number(*operation, DebugOperation::Offset);
            record.piece.sizeBits = module.number(*operation, DebugOperation::Size);
        } else if (step != Operation::StackValue) {
            rest.push_back(code < kOperationNames.size() ? std::string(kOperationNames.at(code))
                                                         : concat("operation ", code));
            for (std::size_t operand = 1; operand < operation->operandCount(); ++operand)
                rest.back() += concat(' ', module.number(*operation, operand));
        }
    }
    record.expression = join(rest, ", ");
    if (!rest.empty())
        record.derivation = derivationOf(expression, module);
    return loads;
}

} // namespace

Record readRecord(const Op& op, const Module& module, const Values& values, DebugInfoReader& descriptions) {
    Record record;
    record.variable = descriptions.variable(op, op.operand(DebugRecord::Variable));
    for (std::size_t operand = 3; operand < op.operandCount(); ++operand) {
        if (module.definition(op.operand(operand)) == nullptr)
            descriptions.reportOperand(op, "index", op.operand(operand), {});
        record.piece.path.push_back(module.integer(op.operand(operand)).value_or(kDynamicIndex));
    }

    const bool declares = op.debug == DebugOp::Declare;
    bool loads = false;
    if (const Op* expression = module.definition(op.operand(DebugRecord::Expression), DebugOp::Expression))
        loads = applyExpression(*expression, module, descriptions, record);
    else if (module.definition(op.operand(DebugRecord::Expression), DebugOp::InfoNone) == nullptr)
        descriptions.reportOperand(op, "expression", op.operand(DebugRecord::Expression), "a DebugExpression");

    const Op* value = module.definition(op.operand(DebugRecord::Value));
    if (value != nullptr && (value->code == spv::Op::OpUndef || value->debug == DebugOp::InfoNone))
        return record;
    const bool isValue =
        value != nullptr && value->type != 0 && !value->isDebug() && value->code != spv::Op::OpFunction;
    const bool isPointer = isValue && module.pointeeOf(value->result) != 0;
    if (!isValue ||
        (declares && !isPointer && value->code != spv::Op::OpFunctionParameter && value->code != spv::Op::OpVariable)) {
        descriptions.reportOperand(op, declares ? "storage" : "value", op.operand(DebugRecord::Value),
                                   declares ? "a variable" : "a value");
        return record;
    }

    Id type = value->type;
    record.binding = value->isConstant() ? Record::Binding::Constant : Record::Binding::Value;
    record.valueText = values.constantText(value->result);
    if (isPointer && (declares || loads)) {
        record.binding = Record::Binding::Memory;
        record.derivation.reset();
        type = module.pointeeOf(value->result);
    }
    if (record.expression.empty() && !(declares && loads)) {
        record.codeType = descriptions.codeType(type);
        record.valueScalars = values.scalarsIn(type);
        record.valueScalarBits = values.scalarBits(type);
        if (const Op* structure = module.definition(type, spv::Op::OpTypeStruct))
            record.valueMembers = count(structure->words) - 2;
    }
    return record;
}

} // namespace passlens::spirv
