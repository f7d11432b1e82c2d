#include "core/formats/dxil/pointer_types.h"

#include "core/formats/llvm/pointees.h"

#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>

#include <map>

namespace passlens::dxil {

using llvm::dyn_cast;

PointerTypes::PointerTypes(llvm::Module& module) : byte_(llvm::Type::getInt8Ty(module.getContext())) {
    std::vector<std::pair<llvm::Use*, llvm::Type*>> mismatches;
    for (llvm::Function& function : module)
        for (llvm::Instruction& instruction : llvm::instructions(function))
            for (llvm::Use& use : instruction.operands())
                if (llvm::Type* wanted =
                        use->getType()->isPointerTy() && !llvm::isa<llvm::Constant>(use) ? wantedBy(use) : nullptr;
                    wanted != nullptr && wanted != pointeeOf(*use))
                    mismatches.emplace_back(&use, wanted);
    std::map<std::tuple<llvm::Value*, llvm::Type*, llvm::Instruction*>, llvm::Instruction*> casts;
    std::map<llvm::Function*, llvm::DominatorTree> trees;
    for (const auto& [use, wanted] : mismatches) {
        auto* user = llvm::cast<llvm::Instruction>(use->getUser());
        if (const auto* phi = dyn_cast<llvm::PHINode>(user))
            user = phi->getIncomingBlock(*use)->getTerminator();
        llvm::Instruction*& cast = casts[{use->get(), wanted, user}];
        if (cast == nullptr && llvm::isa<llvm::AllocaInst>(use->get()))
            cast = nearestCast(*use->get(), wanted, *user,
                               trees.try_emplace(user->getFunction(), *user->getFunction()).first->second);
        if (cast == nullptr) {
            cast = new llvm::BitCastInst(use->get(), use->get()->getType(), "", user->getIterator());
            cast->setDebugLoc(user->getDebugLoc());
            pointees_[cast] = wanted;
        }
        use->set(cast);
    }
}

/// The loader makes lifetime markers name their storage directly, and leaves the casts that they named.
llvm::Instruction* PointerTypes::nearestCast(llvm::Value& pointer, const llvm::Type* pointee,
                                             const llvm::Instruction& user, const llvm::DominatorTree& tree) {

    llvm::Instruction* nearest = nullptr;
    for (llvm::User* other : pointer.users())
        if (auto* cast = dyn_cast<llvm::BitCastInst>(other); cast != nullptr && pointeeOf(*cast) == pointee &&
                                                             tree.dominates(cast, &user) &&
                                                             (nearest == nullptr || tree.dominates(nearest, cast)))
            nearest = cast;
    return nearest;
}

llvm::Type* PointerTypes::pointeeOf(const llvm::Value& pointer) {
    // A cycle of phis or calls sees bytes here. Whatever that makes differ gets a cast.
    if (const auto [known, isNew] = pointees_.try_emplace(&pointer, byte_); !isNew)
        return known->second;
    llvm::Type* const pointee = infer(pointer);
    return pointees_[&pointer] = pointee == nullptr ? byte_ : pointee;
}

llvm::Type* PointerTypes::pointeeOfResult(const llvm::Function& function) {
    if (const auto [known, isNew] = results_.try_emplace(&function, byte_); !isNew)
        return known->second;
    llvm::Type* pointee = ir::pointeeIn(function, 0);
    for (const llvm::User* user : function.users())
        if (pointee == nullptr && llvm::isa<llvm::CallInst>(user))
            pointee = firstWanted(*user);
    return results_[&function] = pointee == nullptr ? byte_ : pointee;
}

llvm::Type* PointerTypes::infer(const llvm::Value& pointer) {
    if (const auto* global = dyn_cast<llvm::GlobalValue>(&pointer))
        return global->getValueType();
    if (const auto* storage = dyn_cast<llvm::AllocaInst>(&pointer))
        return storage->getAllocatedType();
    if (const auto* element = dyn_cast<llvm::GEPOperator>(&pointer))
        return element->getResultElementType();
    if (const auto* moved = dyn_cast<llvm::AddrSpaceCastOperator>(&pointer)) {
        llvm::Type* const wanted = llvm::isa<llvm::Constant>(moved) ? nullptr : firstWanted(pointer);
        return wanted == nullptr ? pointeeOf(*moved->getPointerOperand()) : wanted;
    }
    if (const auto* call = dyn_cast<llvm::CallInst>(&pointer); call != nullptr && call->getCalledFunction() != nullptr)
        return pointeeOfResult(*call->getCalledFunction());
    if (const auto* argument = dyn_cast<llvm::Argument>(&pointer)) {
        for (llvm::Type* stated :
             {ir::pointeeIn(*argument->getParent(), argument->getArgNo() + 1), argument->getPointeeInMemoryValueType()})
            if (stated != nullptr)
                return stated;
        return firstWanted(pointer);
    }
    if (llvm::isa<llvm::PHINode, llvm::SelectInst>(pointer)) {
        llvm::Type* const wanted = firstWanted(pointer);
        for (const llvm::Value* choice : llvm::cast<llvm::User>(pointer).operand_values())
            if (wanted == nullptr && choice->getType()->isPointerTy() && !llvm::isa<llvm::ConstantData>(choice))
                return pointeeOf(*choice);
        return wanted;
    }
    return llvm::isa<llvm::CastInst>(pointer) ? firstWanted(pointer) : nullptr;
}

llvm::Type* PointerTypes::firstWanted(const llvm::Value& pointer) {
    for (const llvm::Use& use : pointer.uses())
        if (llvm::isa<llvm::LoadInst, llvm::StoreInst, llvm::GetElementPtrInst, llvm::AtomicRMWInst,
                      llvm::AtomicCmpXchgInst, llvm::CallInst>(use.getUser()))
            if (llvm::Type* wanted = wantedBy(use))
                return wanted;
    return nullptr;
}

llvm::Type* PointerTypes::wantedBy(const llvm::Use& use) {
    const llvm::User* user = use.getUser();
    const bool isFirst = use.getOperandNo() == 0;
    if (llvm::isa<llvm::LoadInst>(user))
        return user->getType();
    if (llvm::isa<llvm::StoreInst>(user))
        return isFirst ? byte_ : user->getOperand(0)->getType();
    if (llvm::isa<llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(user))
        return isFirst ? user->getOperand(1)->getType() : byte_;
    if (const auto* element = dyn_cast<llvm::GetElementPtrInst>(user))
        return element->getSourceElementType();
    if (const auto* call = dyn_cast<llvm::CallInst>(user)) {
        const llvm::Function* callee = call->getCalledFunction();
        return callee != nullptr && use.getOperandNo() < callee->arg_size()
                   ? pointeeOf(*callee->getArg(use.getOperandNo()))
                   : nullptr;
    }
    if (const auto* exit = dyn_cast<llvm::ReturnInst>(user))
        return pointeeOfResult(*exit->getFunction());
    if (llvm::isa<llvm::PHINode, llvm::SelectInst>(user))
        return pointeeOf(*user);
    if (llvm::isa<llvm::ICmpInst>(user))
        return pointeeOf(*user->getOperand(0));
    return llvm::isa<llvm::CastInst>(user) ? nullptr : byte_;
}

} // namespace passlens::dxil
