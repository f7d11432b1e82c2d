#include "core/formats/llvm/executable/ir_values.h"

#include "core/exec/formulas.h"
#include "core/formats/llvm/values.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>

namespace passlens::stepper {
namespace {

constexpr unsigned kGroupSharedSpace = 3;

} // namespace

IrValues::IrValues(const llvm::Module& module, Builder& target) : builder(target), layout(module.getDataLayout()) {
    for (const llvm::GlobalVariable& global : module.globals()) {
        const bool isShared = global.getAddressSpace() == kGroupSharedSpace;
        if ((!global.hasInitializer() && !isShared) || global.getName().starts_with("llvm."))
            continue;
        try {
            const Index shape = shapeOf(*global.getValueType());
            const std::string name = ir::plainName(global.getName());
            const Term address =
                builder.addObject({isShared ? Object::Kind::Shared : Object::Kind::Local, name, {}, shape});
            if (!isShared)
                builder.store(address, value(*global.getInitializer()), shape);
            place(global, address, shape);
            if (!isShared && !global.isConstant())
                builder.out.globals.push_back({name, value(global)});
        } catch (const Unsupported&) {
            continue; // That ends only a run that uses it.
        }
    }
}

Index IrValues::shapeOf(llvm::Type& type) {
    if (const auto known = shapes_.find(&type); known != shapes_.end())
        return known->second;
    Index shape = kNone;
    if (auto* structure = llvm::dyn_cast<llvm::StructType>(&type); structure != nullptr && structure->isSized()) {
        std::vector<ShapeMember> fields;
        for (unsigned at = 0; at < structure->getNumElements(); ++at)
            fields.push_back({{},
                              static_cast<std::uint32_t>(layout.getStructLayout(structure)->getElementOffset(at)),
                              shapeOf(*structure->getElementType(at))});
        shape = builder.structShape(std::move(fields));
    } else if (const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(&type);
               vector != nullptr || type.isArrayTy()) {
        llvm::Type& element = *type.getContainedType(0);
        const Index inner = shapeOf(element);
        shape = builder.sequenceShape(vector == nullptr ? Shape::Kind::Array : Shape::Kind::Vector, inner,
                                      vector == nullptr ? type.getArrayNumElements() : vector->getNumElements(),
                                      layout.getTypeAllocSize(&element));
    } else {
        shape = builder.scalarShape(numericOf(type));
    }
    return shapes_[&type] = shape;
}

void IrValues::place(const llvm::Value& value, const Term& address, Index pointee) {
    values_[&value] = {address.place, builder.scalarShape(kAddress), pointee};
}

void IrValues::flatten(const llvm::Constant& constant, std::vector<Cell>& cells) {
    const llvm::Type& type = *constant.getType();
    if (type.isAggregateType() || type.isVectorTy()) {
        for (unsigned at = 0; constant.getAggregateElement(at) != nullptr; ++at)
            flatten(*constant.getAggregateElement(at), cells);
    } else if (llvm::isa<llvm::UndefValue>(constant) || constant.isNullValue()) {
        cells.push_back(constant.isNullValue() ? defined(0) : kUndefined);
    } else if (const auto* real = llvm::dyn_cast<llvm::ConstantFP>(&constant)) {
        cells.push_back(defined(real->getValueAPF().bitcastToAPInt().getZExtValue()));
    } else if (const auto* integer = llvm::dyn_cast<llvm::ConstantInt>(&constant)) {
        cells.push_back(defined(integer->getZExtValue()));
    } else {
        llvm::APInt offset(type.isPointerTy() ? layout.getIndexTypeSizeInBits(constant.getType()) : 1, 0);
        const llvm::Value* base = constant.stripAndAccumulateConstantOffsets(layout, offset, true);
        if (!llvm::isa<llvm::GlobalVariable>(base) || !values_.contains(base))
            throw Unsupported(concat("the constant ", ir::constantText(&constant)));
        const std::uint64_t start = builder.valueOf({&builder, values_[base].first}).value_or(0);
        cells.push_back(defined(start + offset.getLimitedValue(Address::kOutOfBounds)));
    }
}

Operand IrValues::value(const llvm::Value& value) {
    if (const auto known = values_.find(&value); known != values_.end())
        return known->second;
    Operand operand = builder.allocate(shapeOf(*value.getType()));
    if (const auto* element = llvm::dyn_cast<llvm::GEPOperator>(&value))
        operand.pointee = shapeOf(*element->getResultElementType());
    if (const auto* constant = llvm::dyn_cast<llvm::Constant>(&value)) {
        std::vector<Cell> cells;
        flatten(*constant, cells);
        if (cells.size() != builder.shape(operand.shape).scalars)
            throw Unsupported(concat("the constant ", ir::constantText(constant)));
        for (Register at = 0; at < cells.size(); ++at)
            builder.out.constants.push_back({operand.first + at, cells[at].isDefined(), cells[at].bits});
    }
    return values_[&value] = operand;
}

Terms forEachComponent(IrValues& values, const std::vector<const llvm::Value*>& operands,
                       const std::function<Term(const Terms&)>& each) {
    std::vector<Terms> all;
    all.reserve(operands.size());
    for (const llvm::Value* operand : operands)
        all.push_back(values.terms(operand));
    return forEachComponent(all, each);
}

} // namespace passlens::stepper
