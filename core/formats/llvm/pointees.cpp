#include "core/formats/llvm/pointees.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

namespace passlens::ir {
namespace {

llvm::Type* pointeeOf(unsigned type, const llvm::GetTypeByIDTy& typeOf, const llvm::GetContainedTypeIDTy& inner) {
    llvm::Type* const pointee =
        llvm::isa_and_nonnull<llvm::PointerType>(typeOf(type)) ? typeOf(inner(type, 0)) : nullptr;
    return pointee != nullptr && !pointee->isFunctionTy() ? pointee : nullptr;
}

llvm::Metadata* standIn(llvm::Type* type) {
    return type == nullptr ? nullptr : llvm::ConstantAsMetadata::get(llvm::UndefValue::get(type));
}

} // namespace

void rememberPointees(llvm::ParserCallbacks& callbacks) {
    callbacks.ValueType = [](llvm::Value* value, unsigned type, const llvm::GetTypeByIDTy& typeOf,
                             const llvm::GetContainedTypeIDTy& inner) {
        auto* function = llvm::dyn_cast<llvm::Function>(value);
        std::vector<llvm::Metadata*> pointees;
        bool saysSomething = false;
        for (unsigned position = 0; function != nullptr && position <= function->arg_size(); ++position) {
            llvm::Type* const pointee = pointeeOf(inner(type, position), typeOf, inner);
            pointees.push_back(standIn(pointee));
            saysSomething = saysSomething || pointee != nullptr;
        }
        if (saysSomething && !function->isIntrinsic())
            function->setMetadata(kPointeesKind, llvm::MDTuple::get(function->getContext(), pointees));
    };
    callbacks.MDType = [](llvm::Metadata** metadata, unsigned type, const llvm::GetTypeByIDTy& typeOf,
                          const llvm::GetContainedTypeIDTy& inner) {
        auto* constant = llvm::dyn_cast_or_null<llvm::ConstantAsMetadata>(*metadata);
        llvm::Type* const pointee = constant == nullptr ? nullptr : pointeeOf(type, typeOf, inner);
        const auto* global = pointee == nullptr ? nullptr : llvm::dyn_cast<llvm::GlobalValue>(constant->getValue());
        const llvm::Type* element = pointee;
        while (element != nullptr && element->isArrayTy())
            element = element->getArrayElementType();
        if (element != nullptr && element->isStructTy() && (global == nullptr || global->getValueType() != pointee))
            *metadata = llvm::MDTuple::get(
                pointee->getContext(),
                {llvm::MDString::get(pointee->getContext(), kTypedPointerMark), constant, standIn(pointee)});
    };
}

void forgetPointeesInDebugInfo(llvm::Module& module) {
    for (llvm::Function& function : module)
        for (llvm::Instruction& instruction : llvm::instructions(function))
            for (llvm::DbgVariableRecord& record : llvm::filterDbgVars(instruction.getDbgRecordRange()))
                if (llvm::Constant* pointer = typedConstantOf(record.getRawLocation()).pointer)
                    record.setRawLocation(llvm::ConstantAsMetadata::get(pointer));
}

llvm::Type* pointeeIn(const llvm::Function& function, unsigned position) {
    const llvm::MDNode* pointees = function.getMetadata(kPointeesKind);
    const auto* known = pointees == nullptr || pointees->getNumOperands() != function.arg_size() + 1
                            ? nullptr
                            : llvm::mdconst::dyn_extract_or_null<llvm::Constant>(pointees->getOperand(position));
    return known == nullptr ? nullptr : known->getType();
}

TypedConstant typedConstantOf(const llvm::Metadata* metadata) {
    const auto* tuple = llvm::dyn_cast_or_null<llvm::MDTuple>(metadata);
    if (tuple == nullptr || tuple->getNumOperands() != 3 || tuple->getOperand(0) == nullptr ||
        !tuple->getOperand(0).equalsStr(kTypedPointerMark))
        return {};
    auto* pointer = llvm::mdconst::dyn_extract_or_null<llvm::Constant>(tuple->getOperand(1));
    auto* pointee = llvm::mdconst::dyn_extract_or_null<llvm::Constant>(tuple->getOperand(2));
    return pointer == nullptr || pointee == nullptr ? TypedConstant{} : TypedConstant{pointer, pointee->getType()};
}

} // namespace passlens::ir
