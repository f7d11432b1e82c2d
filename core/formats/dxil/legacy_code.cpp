#include "core/formats/dxil/legacy_code.h"

#include "core/model/basics.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

namespace passlens::dxil {
namespace {

using llvm::dyn_cast;

llvm::CallInst* callOld(llvm::IRBuilder<>& builder, const std::string& name,
                        const std::vector<llvm::Value*>& arguments) {
    const auto types = llvm::map_to_vector(arguments, [](const llvm::Value* argument) { return argument->getType(); });
    llvm::FunctionCallee callee = builder.GetInsertBlock()->getModule()->getOrInsertFunction(
        name, llvm::FunctionType::get(builder.getVoidTy(), types, false));
    llvm::cast<llvm::Function>(callee.getCallee())->setDoesNotThrow();
    return builder.CreateCall(callee, arguments);
}

/// Then the alignment was an argument, and the name spelt out the pointers' types.
llvm::Value* rewriteMemoryCall(llvm::IRBuilder<>& builder, const llvm::MemIntrinsic& call) {
    const auto* transfer = dyn_cast<llvm::MemTransferInst>(&call);
    llvm::Align alignment = call.getDestAlign().valueOrOne();
    std::string name = concat("llvm.memset.p", call.getDestAddressSpace(), "i8");
    if (transfer != nullptr) {
        alignment = std::min(alignment, transfer->getSourceAlign().valueOrOne());
        name = concat(llvm::isa<llvm::MemMoveInst>(call) ? "llvm.memmove.p" : "llvm.memcpy.p",
                      call.getDestAddressSpace(), "i8.p", transfer->getSourceAddressSpace(), "i8");
    }
    return callOld(builder, concat(name, ".i", call.getLength()->getType()->getIntegerBitWidth()),
                   {call.getRawDest(), call.getArgOperand(1), call.getLength(), builder.getInt32(alignment.value()),
                    builder.getInt1(call.isVolatile())});
}

/// Null if 3.7 has the instruction.
llvm::Value* replacementFor(llvm::Instruction& instruction) {
    llvm::IRBuilder<> builder(&instruction);
    if (llvm::isa<llvm::FreezeInst>(instruction))
        return instruction.getOperand(0);
    if (instruction.getOpcode() == llvm::Instruction::FNeg)
        return builder.CreateFSubFMF(llvm::ConstantFP::getNegativeZero(instruction.getType()),
                                     instruction.getOperand(0), &instruction);
    if (const auto* memory = dyn_cast<llvm::MemIntrinsic>(&instruction))
        return rewriteMemoryCall(builder, *memory);
    if (instruction.isLifetimeStartOrEnd()) {
        const auto* storage = dyn_cast<llvm::AllocaInst>(instruction.getOperand(0));
        const auto size = storage == nullptr ? std::nullopt : storage->getAllocationSize(instruction.getDataLayout());
        const bool starts =
            llvm::cast<llvm::IntrinsicInst>(instruction).getIntrinsicID() == llvm::Intrinsic::lifetime_start;
        llvm::CallInst* const old =
            callOld(builder, starts ? "llvm.lifetime.start" : "llvm.lifetime.end",
                    {builder.getInt64(size ? size->getFixedValue() : UINT64_MAX), instruction.getOperand(0)});
        if (llvm::cast<llvm::CallInst>(instruction).getAttributes().hasFnAttr(llvm::Attribute::NoUnwind))
            old->setDoesNotThrow();
        return old;
    }
    if (auto* call = dyn_cast<llvm::CallInst>(&instruction); call != nullptr && call->hasOperandBundles()) {
        llvm::CallBase* const plain =
            llvm::CallBase::Create(call, llvm::ArrayRef<llvm::OperandBundleDef>(), call->getIterator());
        plain->takeName(call);
        return plain;
    }
    return nullptr;
}

void rewriteFlags(llvm::Module& module) {
    llvm::NamedMDNode* const flags = module.getModuleFlagsMetadata();
    for (unsigned position = 0; flags != nullptr && position < flags->getNumOperands(); ++position) {
        const llvm::MDNode* flag = flags->getOperand(position);
        llvm::Module::ModFlagBehavior behaviour = llvm::Module::Warning;
        if (flag->getNumOperands() == 3 && llvm::Module::isValidModFlagBehavior(flag->getOperand(0), behaviour) &&
            behaviour > llvm::Module::AppendUnique) {
            auto* warn =
                llvm::ConstantAsMetadata::get(llvm::IRBuilder<>(module.getContext()).getInt32(llvm::Module::Warning));
            flags->setOperand(
                position, llvm::MDTuple::get(module.getContext(), {warn, flag->getOperand(1), flag->getOperand(2)}));
        }
    }
}

} // namespace

void rewriteNewerCode(llvm::Module& module) {
    for (llvm::Function& function : module) {
        for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
            if (llvm::Value* replacement = replacementFor(instruction)) {
                instruction.replaceAllUsesWith(replacement);
                instruction.eraseFromParent();
            }
        }
        // With the bundles gone, nothing uses these.
        for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function)))
            if (llvm::isa<llvm::ConvergenceControlInst>(instruction))
                instruction.eraseFromParent();
    }
    for (llvm::Function& function : llvm::make_early_inc_range(module))
        if (function.isIntrinsic() && function.use_empty())
            function.eraseFromParent();
    rewriteFlags(module);
}

} // namespace passlens::dxil
