#include "core/formats/llvm/executable/ir_values.h"

#include "core/exec/formulas.h"
#include "core/formats/dxil/tuples.h"
#include "core/formats/llvm/values.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>

namespace passlens::stepper {
namespace {

constexpr unsigned kGroupSharedSpace = 3;

/// For a pointer from outside the module, such as a payload's.
llvm::Type* typeIndexedBy(const llvm::Value& pointer) {
    if (!llvm::isa<llvm::Argument, llvm::CallInst>(pointer))
        return nullptr;
    for (const llvm::User* user : pointer.users())
        if (const auto* element = llvm::dyn_cast<llvm::GEPOperator>(user);
            element != nullptr && hasMembers(*element->getSourceElementType()))
            return element->getSourceElementType();
    return nullptr;
}

} // namespace

IrValues::IrValues(const llvm::Module& module, Builder& target, bool isHighLevel)
    : builder(target), isHighLevel(isHighLevel), layout_(module.getDataLayout()) {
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
            place(global, address, *global.getValueType());
            if (!isShared && !global.isConstant())
                builder.out.globals.push_back({name, value(global)});
        } catch (const Unsupported&) {
            continue; // That ends only a run that uses it.
        }
    }
}

/// DXC packs vectors, where today's LLVM pads them, and the sizes that its front end copies follow that. Later stages
/// may have been through today's passes. An address takes more room here than in either.
const IrValues::Extent& IrValues::extentOf(llvm::Type& type) {
    constexpr std::uint64_t kLargest = std::uint64_t{1} << 31U;
    if (const auto known = extents_.find(&type); known != extents_.end())
        return known->second;
    if (!type.isSized())
        throw Unsupported("a value of this type");
    Extent extent;
    if (type.isPointerTy() || isResource(type)) {
        extent = {kAddress.bytes(), 4};
    } else if ((!isHighLevel && !holdsAddress(type)) || type.getNumContainedTypes() == 0) {
        extent = {layout_.getTypeAllocSize(&type), layout_.getABITypeAlign(&type).value()};
        if (auto* structure = llvm::dyn_cast<llvm::StructType>(&type))
            for (const llvm::TypeSize offset : layout_.getStructLayout(structure)->getMemberOffsets())
                extent.offsets.push_back(offset);
    } else if (hasMembers(type)) {
        for (llvm::Type* member : type.subtypes()) {
            const Extent& part = extentOf(*member);
            extent.size = extent.offsets.emplace_back(llvm::alignTo(extent.size, part.alignment)) + part.size;
            extent.alignment = std::max(extent.alignment, part.alignment);
        }
        extent.size = llvm::alignTo(extent.size, extent.alignment);
    } else {
        const Extent& part = extentOf(partOf(type, 0));
        extent = {std::min(part.size, kLargest) * std::min(partCountOf(type), kLargest), part.alignment};
    }
    return extents_[&type] = std::move(extent);
}

Index IrValues::shapeOf(llvm::Type& type) {
    if (const auto known = shapes_.find(&type); known != shapes_.end())
        return known->second;
    Index shape = kNone;
    if (hasMembers(type)) {
        std::vector<ShapeMember> fields;
        for (const std::uint64_t offset : extentOf(type).offsets)
            fields.push_back({{}, static_cast<std::uint32_t>(offset), shapeOf(partOf(type, fields.size()))});
        shape = builder.structShape(std::move(fields));
    } else if (type.isArrayTy() || partCountOf(type) > 0) {
        llvm::Type& element = partOf(type, 0);
        shape = builder.sequenceShape(type.isVectorTy() ? Shape::Kind::Vector : Shape::Kind::Array, shapeOf(element),
                                      partCountOf(type), strideOf(element));
    } else {
        shape = builder.scalarShape(numericOf(type));
    }
    return shapes_[&type] = shape;
}

void IrValues::place(const llvm::Value& pointer, const Term& address, llvm::Type& pointee) {
    values_[&pointer] = {address.place, builder.scalarShape(kAddress), shapeOf(pointee)};
    pointees_[&pointer] = &pointee;
}

void IrValues::allocate(const llvm::Value& pointer, llvm::Type& pointee) {
    place(pointer, builder.addObject({Object::Kind::Local, pointer.getName().str(), {}, shapeOf(pointee)}), pointee);
}

llvm::Type* IrValues::pointeeOf(const llvm::Value* pointer) const {
    for (int calls = 0; calls < kLongestChain; ++calls) {
        pointer = withoutCasts(pointer);
        if (const auto known = pointees_.find(pointer); known != pointees_.end())
            return known->second;
        if (const auto* element = llvm::dyn_cast<llvm::GEPOperator>(pointer))
            return element->getResultElementType();
        if (const auto* global = llvm::dyn_cast<llvm::GlobalVariable>(pointer))
            return global->getValueType();
        const auto* parameter = llvm::dyn_cast<llvm::Argument>(pointer);
        if (parameter == nullptr || valuesPassedFor(*parameter).empty())
            return typeIndexedBy(*pointer);
        pointer = valuesPassedFor(*parameter).front();
    }
    return nullptr;
}

Term IrValues::addressOf(const llvm::GEPOperator& element) {
    Term address = scalar(element.getPointerOperand());
    llvm::Type* whole = nullptr;
    for (auto step = llvm::gep_type_begin(element); step != llvm::gep_type_end(element); ++step) {
        // Passes give each array an object of its own, so an index that strays into a neighbour must fail here too.
        const std::uint32_t limit = isHighLevel && whole != nullptr ? partCountOf(*whole) : 0;
        address = step.isStruct()
                      ? builder.offset(address, offsetOf(*whole, step.getOperand()))
                      : builder.offset(address, scalar(step.getOperand()), strideOf(*step.getIndexedType()), limit);
        whole = step.getIndexedType();
    }
    return address;
}

std::uint64_t IrValues::offsetOf(llvm::Type& structure, const llvm::Value* member) {
    return hasMembers(structure) ? extentOf(structure).offsets.at(dxil::numberOf(member)) : 0;
}

std::uint64_t IrValues::constantAddressOf(const llvm::Value& constant) {
    const llvm::Value* pointer = withoutCasts(&constant);
    if (llvm::isa<llvm::GlobalVariable>(pointer) && values_.contains(pointer))
        return builder.valueOf({&builder, values_[pointer].first}).value_or(0);
    const auto* element = llvm::dyn_cast<llvm::GEPOperator>(pointer);
    if (element == nullptr || !element->hasAllConstantIndices())
        throw Unsupported(concat("the constant ", ir::constantText(&constant)));
    Address address = Address::of(constantAddressOf(*element->getPointerOperand()));
    std::uint64_t offset = address.offset;
    llvm::Type* whole = nullptr;
    for (auto step = llvm::gep_type_begin(element); step != llvm::gep_type_end(element); ++step) {
        offset += step.isStruct() ? offsetOf(*whole, step.getOperand())
                                  : dxil::numberOf(step.getOperand()) * strideOf(*step.getIndexedType());
        whole = step.getIndexedType();
    }
    address.offset = std::min<std::uint64_t>(offset, Address::kOutOfBounds);
    return address.bits();
}

void IrValues::flatten(const llvm::Constant& constant, std::vector<Cell>& cells) {
    const llvm::Type& type = *constant.getType();
    if (isResource(type)) {
        cells.push_back(kUndefined);
    } else if (type.isAggregateType() || type.isVectorTy()) {
        for (unsigned at = 0; constant.getAggregateElement(at) != nullptr; ++at)
            flatten(*constant.getAggregateElement(at), cells);
    } else if (llvm::isa<llvm::UndefValue>(constant) || constant.isNullValue()) {
        cells.push_back(constant.isNullValue() ? defined(0) : kUndefined);
    } else if (const auto* real = llvm::dyn_cast<llvm::ConstantFP>(&constant)) {
        cells.push_back(defined(real->getValueAPF().bitcastToAPInt().getZExtValue()));
    } else if (const auto* integer = llvm::dyn_cast<llvm::ConstantInt>(&constant)) {
        cells.push_back(defined(integer->getZExtValue()));
    } else {
        cells.push_back(defined(constantAddressOf(constant)));
    }
}

Operand IrValues::value(const llvm::Value& value) {
    if (const auto known = values_.find(&value); known != values_.end())
        return known->second;
    Operand operand = builder.allocate(shapeOf(*value.getType()));
    if (llvm::Type* pointee = value.getType()->isPointerTy() ? pointeeOf(&value) : nullptr;
        pointee != nullptr && llvm::isa<llvm::GEPOperator, llvm::Argument, llvm::CallInst>(value))
        operand.pointee = shapeOf(*pointee);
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

Terms IrValues::literalTerms(const llvm::Value* value) {
    if (llvm::isa<llvm::UndefValue>(value) && value->getType()->getNumContainedTypes() == 0)
        return {builder.undefined(numericOf(*value->getType()))};
    if (llvm::isa<llvm::ConstantInt>(value) && !value->getType()->isVectorTy())
        return {builder.constant(numericOf(*value->getType()), dxil::numberOf(value))};
    return terms(value);
}

Terms forEachComponent(IrValues& values, const std::vector<const llvm::Value*>& operands,
                       const std::function<Term(const Terms&)>& each) {
    std::vector<Terms> all;
    all.reserve(operands.size());
    for (const llvm::Value* operand : operands)
        all.push_back(values.terms(operand));
    return forEachComponent(all, each);
}

std::vector<const llvm::Value*> valuesPassedFor(const llvm::Argument& parameter) {
    std::vector<const llvm::Value*> values;
    for (const llvm::User* user : parameter.getParent()->users())
        if (const auto* call = llvm::dyn_cast<llvm::CallInst>(user);
            call != nullptr && parameter.getArgNo() < call->arg_size())
            values.push_back(call->getArgOperand(parameter.getArgNo()));
    return values;
}

const llvm::Value* withoutCasts(const llvm::Value* pointer) {
    for (int casts = 0; casts < kLongestChain && llvm::isa<llvm::BitCastOperator, llvm::AddrSpaceCastOperator>(pointer);
         ++casts)
        pointer = llvm::cast<llvm::User>(pointer)->getOperand(0);
    return pointer;
}

} // namespace passlens::stepper
