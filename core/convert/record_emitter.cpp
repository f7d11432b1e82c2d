#include "core/convert/record_emitter.h"

#include "core/formats/llvm/records.h"
#include "core/formats/spirv/capabilities.h"

#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/GlobalVariable.h>

namespace passlens::convert {
namespace {

namespace dwarf = llvm::dwarf;
using llvm::dyn_cast;
using spirv::DebugOp;
using spirv::Id;
using spirv::Operation;

const llvm::DIBasicType* basicTypeOf(const llvm::DIType* type) {
    return llvm::dyn_cast_or_null<llvm::DIBasicType>(ir::withoutAliases(type));
}

} // namespace

RecordEmitter::RecordEmitter(spirv::ModuleEditor& editor, DescriptionEmitter& descriptions, Edits& edits)
    : editor_(editor), descriptions_(descriptions), edits_(edits) {
    std::set<Id> variables;
    for (const spirv::Entry& entry : editor[spirv::ModuleEditor::Globals])
        if (entry.code() == spv::Op::OpVariable)
            variables.insert(entry.result);
    for (const spirv::Entry& name : editor[spirv::ModuleEditor::Names])
        if (name.code() == spv::Op::OpName && variables.contains(name.word(1)))
            globals_.emplace(name.string(2), name.word(1));
}

std::optional<spirv::Entry> RecordEmitter::emit(const TracedRecord& record) {
    const Index type = model_.variables[reader_.variable(record.variable)].type;
    spirv::Words indexes;
    spirv::Words fragment;
    if (const auto bits = record.expression->getFragmentInfo()) {
        const Piece piece{
            {}, static_cast<std::int64_t>(bits->OffsetInBits), static_cast<std::int64_t>(bits->SizeInBits), {}};
        if (resolvePiece(model_.types, type, piece).fit == ResolvedPiece::Fit::Padding ||
            !std::in_range<std::uint32_t>(bits->endInBits()))
            return std::nullopt;
        // Debuggers that evaluate no expression still follow indexes.
        if (const std::optional<std::vector<std::int64_t>> path = pathTo(model_.types, type, piece))
            for (const std::int64_t index : *path)
                indexes.push_back(editor_.number(index));
        else
            fragment.push_back(step(Operation::Fragment, {bits->OffsetInBits, bits->SizeInBits}));
    }
    Id value = 0;
    spirv::Words steps;
    try {
        value = valueOf(record, record.expression->isFragment() ? nullptr : record.variable->getType());
        steps = value == 0 ? steps : stepsOf(*record.expression);
    } catch (const Inexpressible& reason) {
        edits_.push_back(ir::editOf(*record.variable, record.location, Edit::Kind::Dropped, reason.what()));
        value = 0;
    }
    const spirv::Entry* definition = editor_.definition(value);
    const bool declares =
        record.declares && definition != nullptr &&
        (definition->code() == spv::Op::OpVariable || definition->code() == spv::Op::OpFunctionParameter);
    if (record.declares && !declares && value != 0)
        steps.push_back(step(Operation::Deref));
    steps.insert(steps.end(), fragment.begin(), fragment.end());
    spirv::Words operands{descriptions_.variable(*record.variable), value == 0 ? editor_.nothing() : value,
                          editor_.sharedDebug(DebugOp::Expression, steps)};
    operands.insert(operands.end(), indexes.begin(), indexes.end());
    spirv::Entry entry = editor_.makeDebug(declares ? DebugOp::Declare : DebugOp::Value, operands);
    entry.marks = descriptions_.marksOf(*record.location);
    return entry;
}

Id RecordEmitter::valueOf(const TracedRecord& record, const llvm::DIType* pieceType) {
    switch (record.holds) {
    case TracedRecord::Holds::Nothing:
        return 0;
    case TracedRecord::Holds::SeveralValues:
        throw Inexpressible("it is computed from several values, and a DebugValue takes one");
    case TracedRecord::Holds::Value:
        if (editor_.definition(record.value) == nullptr)
            throw Inexpressible("the back end did not keep its value");
        return record.value;
    case TracedRecord::Holds::Constant:
        break;
    }
    const auto* integer = dyn_cast<llvm::ConstantInt>(record.constant);
    const llvm::DIBasicType* basic = basicTypeOf(pieceType);
    if (integer == nullptr || basic == nullptr || record.expression->isComplex())
        return constant(*record.constant);
    llvm::LLVMContext& context = integer->getContext();
    if (basic->getEncoding() == dwarf::DW_ATE_boolean && integer->getBitWidth() != 32)
        return constant(*llvm::ConstantInt::getBool(context, !integer->isZero()));
    // Passes that widen a counter leave its constants wide.
    if (basic->getSizeInBits() == 32 && integer->getBitWidth() > 32)
        return constant(*llvm::ConstantInt::get(context, integer->getValue().trunc(32)));
    return constant(*integer);
}

Id RecordEmitter::typeOf(const llvm::Type& type) {
    if (type.isIntegerTy(1))
        return editor_.declare(spv::Op::OpTypeBool, 0, {});
    if (const auto* vector = dyn_cast<llvm::FixedVectorType>(&type)) {
        const unsigned length = vector->getNumElements();
        if ((length < 2 || length > 4) && !((length == 8 || length == 16) && editor_.has(spv::Capability::Vector16)))
            throw Inexpressible(
                concat("its value is a constant vector of ", length, ", which the module has no capability for"));
        return editor_.declare(spv::Op::OpTypeVector, 0, {typeOf(*vector->getElementType())}, {length});
    }
    if (!type.isIntegerTy() && !type.isHalfTy() && !type.isFloatTy() && !type.isDoubleTy())
        throw Inexpressible("its value is a constant of a type that the code does not have");
    const spv::Op code = type.isIntegerTy() ? spv::Op::OpTypeInt : spv::Op::OpTypeFloat;
    const std::uint32_t bits = type.getScalarSizeInBits();
    if (const std::string lack = spirv::whyNoType(editor_, code, bits); !lack.empty())
        throw Inexpressible(concat("its value is a constant that needs ", lack, ", which the code does not"));
    // LLVM's back end declares no signed types, so none is declared twice.
    return editor_.declare(code, 0, {}, type.isIntegerTy() ? spirv::Words{bits, 0} : spirv::Words{bits});
}

Id RecordEmitter::constant(const llvm::Constant& value) {
    if (llvm::isa<llvm::GlobalVariable>(value))
        return globalNamed(value.getName().str());
    if (llvm::isa<llvm::ConstantPointerNull>(value) && editor_.has(spv::Capability::Addresses))
        for (const spirv::Entry& type : editor_[spirv::ModuleEditor::Globals])
            if (type.code() == spv::Op::OpTypePointer && static_cast<spv::StorageClass>(type.word(2)) ==
                                                             storageClassOf(value.getType()->getPointerAddressSpace()))
                return editor_.declare(spv::Op::OpConstantNull, type.result, {});
    if (value.getType()->isPointerTy() || llvm::isa<llvm::ConstantExpr>(value))
        throw Inexpressible("its value is an address that the code does not compute");
    const Id type = typeOf(*value.getType());
    if (llvm::isa<llvm::UndefValue>(value))
        return editor_.declare(spv::Op::OpUndef, type, {});
    if (const auto* vector = dyn_cast<llvm::FixedVectorType>(value.getType())) {
        spirv::Words parts;
        for (unsigned part = 0; part < vector->getNumElements(); ++part)
            parts.push_back(constant(*value.getAggregateElement(part)));
        return editor_.declare(spv::Op::OpConstantComposite, type, parts);
    }
    if (value.getType()->isIntegerTy(1))
        return editor_.declare(value.isNullValue() ? spv::Op::OpConstantFalse : spv::Op::OpConstantTrue, type, {});
    const auto* real = dyn_cast<llvm::ConstantFP>(&value);
    const std::uint64_t bits =
        (real == nullptr ? value.getUniqueInteger() : real->getValueAPF().bitcastToAPInt()).getZExtValue();
    spirv::Words words{static_cast<std::uint32_t>(bits), static_cast<std::uint32_t>(bits >> 32U)};
    words.resize(value.getType()->getScalarSizeInBits() > 32 ? 2 : 1);
    return editor_.declare(spv::Op::OpConstant, type, {}, words);
}

Id RecordEmitter::globalNamed(const std::string& symbol) {
    if (!globals_.contains(symbol))
        throw Inexpressible("the back end did not keep the global that holds it");
    return globals_.at(symbol);
}

Id RecordEmitter::step(Operation operation, const std::vector<std::uint64_t>& arguments) {
    spirv::Words operands{editor_.number(operation)};
    for (const std::uint64_t argument : arguments) {
        if (!std::in_range<std::uint32_t>(argument))
            throw Inexpressible("its expression has a number of more than 32 bits");
        operands.push_back(editor_.number(argument));
    }
    return editor_.sharedDebug(DebugOp::Operation, operands);
}

spirv::Words RecordEmitter::stepsOf(const llvm::DIExpression& expression) {
    static const std::map<std::uint64_t, Operation> kCounterparts{
        {dwarf::DW_OP_deref, Operation::Deref},   {dwarf::DW_OP_plus, Operation::Plus},
        {dwarf::DW_OP_minus, Operation::Minus},   {dwarf::DW_OP_plus_uconst, Operation::PlusUconst},
        {dwarf::DW_OP_swap, Operation::Swap},     {dwarf::DW_OP_xderef, Operation::Xderef},
        {dwarf::DW_OP_constu, Operation::Constu}, {dwarf::DW_OP_stack_value, Operation::StackValue}};
    spirv::Words steps;
    for (const llvm::DIExpression::ExprOperand& each : expression.expr_ops()) {
        if (each.getOp() == dwarf::DW_OP_LLVM_fragment || (each.getOp() == dwarf::DW_OP_stack_value && steps.empty()))
            continue;
        if (each.getOp() >= dwarf::DW_OP_lit0 && each.getOp() <= dwarf::DW_OP_lit31) {
            steps.push_back(step(Operation::Constu, {each.getOp() - dwarf::DW_OP_lit0}));
            continue;
        }
        if (!kCounterparts.contains(each.getOp()))
            throw Inexpressible(concat("its expression needs ", dwarf::OperationEncodingString(each.getOp()).str(),
                                       ", which SPIR-V does not have"));
        steps.push_back(step(kCounterparts.at(each.getOp()), {each.get() + 1, each.get() + each.getSize()}));
    }
    return steps;
}

void RecordEmitter::addGlobals(const TracedCode& code) {
    std::set<const llvm::DIGlobalVariable*> seen;
    for (const llvm::DICompileUnit* unit : code.units) {
        descriptions_.scope(unit);
        for (const llvm::DIGlobalVariableExpression* link : unit->getGlobalVariables()) {
            const llvm::DIGlobalVariable& variable = *link->getVariable();
            if (!seen.insert(&variable).second)
                continue;
            const llvm::DIExpression& expression = *ir::withoutAddressSpace(*link->getExpression());
            const llvm::DIBasicType* basic = basicTypeOf(variable.getType());
            const auto symbol = code.symbolsOfGlobals.find(link);
            Id storage = 0;
            try {
                if (expression.isConstant() && !expression.isFragment() && basic != nullptr &&
                    basic->getSizeInBits() > 0) {
                    llvm::LLVMContext& context = variable.getContext();
                    const llvm::APInt bits(basic->getSizeInBits(), expression.getElement(1), false, true);
                    llvm::Constant* value = llvm::ConstantInt::get(context, bits);
                    if (basic->getEncoding() == dwarf::DW_ATE_boolean)
                        value = llvm::ConstantInt::getBool(context, !bits.isZero());
                    else if (basic->getEncoding() == dwarf::DW_ATE_float && bits.getBitWidth() == 32)
                        value = llvm::ConstantFP::get(context, llvm::APFloat(llvm::APFloat::IEEEsingle(), bits));
                    else if (basic->getEncoding() == dwarf::DW_ATE_float && bits.getBitWidth() == 64)
                        value = llvm::ConstantFP::get(context, llvm::APFloat(llvm::APFloat::IEEEdouble(), bits));
                    storage = constant(*value);
                } else if (expression.getNumElements() > 0) {
                    throw Inexpressible("validators allow a global no expression, and no storage in pieces");
                } else if (symbol != code.symbolsOfGlobals.end()) {
                    storage = globalNamed(symbol->second);
                }
            } catch (const Inexpressible& reason) {
                edits_.push_back(ir::editOf(variable, nullptr, Edit::Kind::Dropped, reason.what()));
            }
            descriptions_.addGlobal(variable, storage);
        }
    }
}

} // namespace passlens::convert
