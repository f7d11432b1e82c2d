#include "core/formats/dxil/function_records.h"

#include <llvm/Bitcode/LLVMBitCodes.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Operator.h>

namespace passlens::dxil {
namespace {

namespace bitc = llvm::bitc;
using llvm::cast;
using llvm::dyn_cast;
using llvm::Instruction;

std::uint64_t binaryCode(unsigned opcode) {
    static const std::map<unsigned, bitc::BinaryOpcodes> kCodes{
        {Instruction::Add, bitc::BINOP_ADD},   {Instruction::FAdd, bitc::BINOP_ADD},
        {Instruction::Sub, bitc::BINOP_SUB},   {Instruction::FSub, bitc::BINOP_SUB},
        {Instruction::Mul, bitc::BINOP_MUL},   {Instruction::FMul, bitc::BINOP_MUL},
        {Instruction::UDiv, bitc::BINOP_UDIV}, {Instruction::SDiv, bitc::BINOP_SDIV},
        {Instruction::FDiv, bitc::BINOP_SDIV}, {Instruction::URem, bitc::BINOP_UREM},
        {Instruction::SRem, bitc::BINOP_SREM}, {Instruction::FRem, bitc::BINOP_SREM},
        {Instruction::Shl, bitc::BINOP_SHL},   {Instruction::LShr, bitc::BINOP_LSHR},
        {Instruction::AShr, bitc::BINOP_ASHR}, {Instruction::And, bitc::BINOP_AND},
        {Instruction::Or, bitc::BINOP_OR},     {Instruction::Xor, bitc::BINOP_XOR}};
    return kCodes.at(opcode);
}

/// What an instruction may assume. Leaving out what 3.7 lacks only makes it assume less.
std::uint64_t assumptionsOf(const Instruction& instruction) {
    const auto bit = [](bool set, unsigned value) { return set ? value : 0U; };
    if (llvm::isa<llvm::OverflowingBinaryOperator>(instruction))
        return bit(instruction.hasNoUnsignedWrap(), 1) | bit(instruction.hasNoSignedWrap(), 2);
    if (llvm::isa<llvm::PossiblyExactOperator>(instruction))
        return bit(instruction.isExact(), 1);
    if (!llvm::isa<llvm::FPMathOperator>(instruction))
        return 0;
    return bit(instruction.isFast(), bitc::UnsafeAlgebra) | bit(instruction.hasNoNaNs(), bitc::NoNaNs) |
           bit(instruction.hasNoInfs(), bitc::NoInfs) | bit(instruction.hasNoSignedZeros(), bitc::NoSignedZeros) |
           bit(instruction.hasAllowReciprocal(), bitc::AllowReciprocal);
}

std::uint64_t orderingCode(llvm::AtomicOrdering ordering) {
    const auto number = static_cast<std::uint64_t>(ordering);
    return llvm::isStrongerThanMonotonic(ordering) ? number - 1 : number; // Bitcode leaves no room for "consume".
}

std::uint64_t scopeCode(llvm::SyncScope::ID scope) {
    return scope == llvm::SyncScope::SingleThread ? 0 : 1;
}

class Encoder {
public:
    Encoder(const llvm::Function& function, PointerTypes& pointers, ValueTable& values, MetadataTable& metadata)
        : function_(function), pointers_(pointers), values_(values), metadata_(metadata), next_(values.size()) {}

    FunctionRecords encode() {
        number();
        result_.instructions.push_back({bitc::FUNC_CODE_DECLAREBLOCKS, {function_.size()}});
        std::uint64_t position = 0;
        for (const Instruction& instruction : llvm::instructions(function_)) {
            const unsigned code = encode(instruction);
            result_.instructions.push_back({code, std::exchange(fields_, {})});
            next_ += instruction.getType()->isVoidTy() ? 0 : 1;
            if (const llvm::DILocation* at = instruction.getDebugLoc())
                result_.instructions.push_back({bitc::FUNC_CODE_DEBUG_LOC,
                                                {at->getLine(), at->getColumn(), metadata_.reference(at->getRawScope()),
                                                 metadata_.reference(at->getRawInlinedAt())}});
            addAttachments(instruction, position++);
        }
        return std::move(result_);
    }

private:
    void number() {
        const auto name = [this](unsigned code, const llvm::Value& value, std::uint64_t id) {
            ids_[&value] = id;
            Fields fields = fieldsOf(value.getName());
            fields.insert(fields.begin(), id);
            if (value.hasName())
                result_.names.push_back({code, fields});
        };
        for (const llvm::Argument& argument : function_.args())
            name(bitc::VST_CODE_ENTRY, argument, next_++);
        std::uint64_t value = next_;
        for (const auto [position, block] : llvm::enumerate(function_)) {
            name(bitc::VST_CODE_BBENTRY, block, position);
            for (const Instruction& instruction : block)
                if (!instruction.getType()->isVoidTy())
                    name(bitc::VST_CODE_ENTRY, instruction, value++);
        }
    }

    void addAttachments(const Instruction& instruction, std::uint64_t position) {
        llvm::SmallVector<std::pair<unsigned, llvm::MDNode*>> attached;
        instruction.getAllMetadataOtherThanDebugLoc(attached);
        Fields fields{position};
        for (const auto& [kind, node] : attached)
            if (const std::uint64_t reference = metadata_.reference(node))
                fields.insert(fields.end(), {kind, reference - 1});
        if (fields.size() > 1)
            result_.attachments.push_back({bitc::METADATA_ATTACHMENT, fields});
    }

    std::uint64_t metadataId(const llvm::Metadata* node) {
        const auto* local = dyn_cast<llvm::LocalAsMetadata>(node);
        if (local == nullptr)
            return metadata_.reference(node) - 1;
        const auto [known, isNew] = localMetadata_.try_emplace(local, metadata_.size() + localMetadata_.size());
        if (isNew)
            result_.localMetadata.push_back(
                {bitc::METADATA_VALUE, {values_.typeOf(*local->getValue()), ids_.at(local->getValue())}});
        return known->second;
    }

    TypedValue valueOf(const llvm::Use& use) {
        if (const auto* constant = dyn_cast<llvm::Constant>(use.get()))
            return values_.constant(*constant, use->getType()->isPointerTy() ? pointers_.wantedBy(use) : nullptr);
        if (const auto* wrapper = dyn_cast<llvm::MetadataAsValue>(use.get()))
            return {metadataId(wrapper->getMetadata()), 0};
        return {ids_.at(use.get()), values_.typeOf(*use.get())};
    }

    void add(const Fields& more) { fields_.insert(fields_.end(), more.begin(), more.end()); }
    /// Values are counted back from the instruction, in 32 bits.
    void relative(const TypedValue& value) { add({static_cast<std::uint32_t>(next_ - value.id)}); }
    void plain(const Instruction& user, unsigned operand) { relative(valueOf(user.getOperandUse(operand))); }
    /// With its type, if it is defined further on.
    void typed(const Instruction& user, unsigned operand) {
        const TypedValue value = valueOf(user.getOperandUse(operand));
        relative(value);
        if (value.id >= next_)
            add({value.type});
    }
    void allTyped(const Instruction& user) {
        for (unsigned operand = 0; operand < user.getNumOperands(); ++operand)
            typed(user, operand);
    }

    unsigned encode(const Instruction& instruction) {
        if (instruction.isTerminator())
            return encodeTerminator(instruction);
        if (const auto* call = dyn_cast<llvm::CallInst>(&instruction))
            return encodeCall(*call);
        if (instruction.isBinaryOp() || llvm::isa<llvm::CmpInst>(instruction)) {
            typed(instruction, 0);
            plain(instruction, 1);
            add({instruction.isBinaryOp() ? binaryCode(instruction.getOpcode())
                                          : std::uint64_t{cast<llvm::CmpInst>(instruction).getPredicate()}});
            if (const std::uint64_t assumptions = assumptionsOf(instruction))
                add({assumptions});
            return instruction.isBinaryOp() ? bitc::FUNC_CODE_INST_BINOP : bitc::FUNC_CODE_INST_CMP2;
        }
        if (instruction.isCast()) {
            typed(instruction, 0);
            add({values_.typeOf(instruction), castCode(instruction.getOpcode())});
            return bitc::FUNC_CODE_INST_CAST;
        }
        switch (instruction.getOpcode()) {
        case Instruction::Select:
            typed(instruction, 1);
            plain(instruction, 2);
            typed(instruction, 0);
            return bitc::FUNC_CODE_INST_VSELECT;
        case Instruction::ExtractElement:
            allTyped(instruction);
            return bitc::FUNC_CODE_INST_EXTRACTELT;
        case Instruction::InsertElement:
            typed(instruction, 0);
            plain(instruction, 1);
            typed(instruction, 2);
            return bitc::FUNC_CODE_INST_INSERTELT;
        case Instruction::ShuffleVector:
            typed(instruction, 0);
            plain(instruction, 1);
            relative(values_.constant(*cast<llvm::ShuffleVectorInst>(instruction).getShuffleMaskForBitcode()));
            return bitc::FUNC_CODE_INST_SHUFFLEVEC;
        case Instruction::ExtractValue:
            allTyped(instruction);
            llvm::append_range(fields_, cast<llvm::ExtractValueInst>(instruction).indices());
            return bitc::FUNC_CODE_INST_EXTRACTVAL;
        case Instruction::InsertValue:
            allTyped(instruction);
            llvm::append_range(fields_, cast<llvm::InsertValueInst>(instruction).indices());
            return bitc::FUNC_CODE_INST_INSERTVAL;
        case Instruction::PHI:
            add({values_.typeOf(instruction)});
            for (const llvm::Use& use : instruction.operands())
                add({signedField(static_cast<std::int64_t>(next_ - valueOf(use).id)),
                     ids_.at(cast<llvm::PHINode>(instruction).getIncomingBlock(use))});
            return bitc::FUNC_CODE_INST_PHI;
        default:
            return encodeMemory(instruction);
        }
    }

    unsigned encodeTerminator(const Instruction& instruction) {
        if (llvm::isa<llvm::ReturnInst, llvm::UnreachableInst>(instruction)) {
            allTyped(instruction);
            return llvm::isa<llvm::ReturnInst>(instruction) ? bitc::FUNC_CODE_INST_RET
                                                            : bitc::FUNC_CODE_INST_UNREACHABLE;
        }
        if (const auto* branch = dyn_cast<llvm::BranchInst>(&instruction)) {
            for (unsigned successor = 0; successor < branch->getNumSuccessors(); ++successor)
                add({ids_.at(branch->getSuccessor(successor))});
            if (branch->isConditional())
                plain(instruction, 0);
            return bitc::FUNC_CODE_INST_BR;
        }
        const auto* choice = dyn_cast<llvm::SwitchInst>(&instruction);
        if (choice == nullptr)
            refuseAsTooNew(instruction.getOpcodeName());
        add({values_.typeOf(*choice->getCondition())});
        plain(instruction, 0);
        add({ids_.at(choice->getDefaultDest())});
        for (const auto& each : choice->cases())
            add({values_.constant(*each.getCaseValue()).id, ids_.at(each.getCaseSuccessor())});
        return bitc::FUNC_CODE_INST_SWITCH;
    }

    unsigned encodeCall(const llvm::CallInst& call) {
        const llvm::Function* callee = call.getCalledFunction();
        if (callee == nullptr)
            refuseAsTooNew("a call through a pointer");
        add({values_.attributes(call.getAttributes()),
             (call.getCallingConv() << bitc::CALL_CCONV) | (call.isTailCall() ? 1U : 0U) |
                 (1U << bitc::CALL_EXPLICIT_TYPE),
             values_.signatureOf(*callee)});
        relative(values_.constant(*callee));
        for (unsigned argument = 0; argument < call.arg_size(); ++argument)
            argument < callee->arg_size() ? plain(call, argument) : typed(call, argument);
        return bitc::FUNC_CODE_INST_CALL;
    }

    unsigned encodeMemory(const Instruction& instruction) {
        const auto isVolatile = static_cast<std::uint64_t>(instruction.isVolatile());
        if (const auto* storage = dyn_cast<llvm::AllocaInst>(&instruction)) {
            constexpr unsigned kExplicitType = 1U << 6U;
            const TypedValue length = valueOf(storage->getOperandUse(0));
            if (storage->getAddressSpace() != 0)
                refuseAsTooNew("local memory in another address space");
            add({values_.type(storage->getAllocatedType()), length.type, length.id,
                 llvm::encode(storage->getAlign()) | kExplicitType});
            return bitc::FUNC_CODE_INST_ALLOCA;
        }
        if (const auto* element = dyn_cast<llvm::GetElementPtrInst>(&instruction)) {
            add({element->isInBounds() ? 1U : 0U, values_.type(element->getSourceElementType())});
            allTyped(instruction);
            return bitc::FUNC_CODE_INST_GEP;
        }
        if (const auto* load = dyn_cast<llvm::LoadInst>(&instruction)) {
            typed(instruction, 0);
            add({values_.typeOf(instruction), llvm::encode(load->getAlign()), isVolatile});
            if (load->isAtomic())
                add({orderingCode(load->getOrdering()), scopeCode(load->getSyncScopeID())});
            return load->isAtomic() ? bitc::FUNC_CODE_INST_LOADATOMIC : bitc::FUNC_CODE_INST_LOAD;
        }
        if (const auto* store = dyn_cast<llvm::StoreInst>(&instruction)) {
            typed(instruction, 1);
            typed(instruction, 0);
            add({llvm::encode(store->getAlign()), isVolatile});
            if (store->isAtomic())
                add({orderingCode(store->getOrdering()), scopeCode(store->getSyncScopeID())});
            return store->isAtomic() ? bitc::FUNC_CODE_INST_STOREATOMIC : bitc::FUNC_CODE_INST_STORE;
        }
        if (const auto* exchange = dyn_cast<llvm::AtomicCmpXchgInst>(&instruction)) {
            typed(instruction, 0);
            typed(instruction, 1);
            plain(instruction, 2);
            add({isVolatile, orderingCode(exchange->getSuccessOrdering()), scopeCode(exchange->getSyncScopeID()),
                 orderingCode(exchange->getFailureOrdering()), exchange->isWeak() ? 1U : 0U});
            return bitc::FUNC_CODE_INST_CMPXCHG;
        }
        if (const auto* update = dyn_cast<llvm::AtomicRMWInst>(&instruction);
            update != nullptr && update->getOperation() <= llvm::AtomicRMWInst::UMin) {
            typed(instruction, 0);
            plain(instruction, 1);
            add({update->getOperation(), isVolatile, orderingCode(update->getOrdering()),
                 scopeCode(update->getSyncScopeID())});
            return bitc::FUNC_CODE_INST_ATOMICRMW_OLD;
        }
        const auto* fence = dyn_cast<llvm::FenceInst>(&instruction);
        if (fence == nullptr)
            refuseAsTooNew(concat("a kind of ", instruction.getOpcodeName()));
        add({orderingCode(fence->getOrdering()), scopeCode(fence->getSyncScopeID())});
        return bitc::FUNC_CODE_INST_FENCE;
    }

    const llvm::Function& function_;
    PointerTypes& pointers_;
    ValueTable& values_;
    MetadataTable& metadata_;
    std::uint64_t next_;
    std::unordered_map<const llvm::Value*, std::uint64_t> ids_; // Blocks have numbers of their own.
    std::unordered_map<const llvm::Metadata*, std::uint64_t> localMetadata_;
    Fields fields_;
    FunctionRecords result_;
};

} // namespace

FunctionRecords recordsOf(const llvm::Function& function, PointerTypes& pointers, ValueTable& values,
                          MetadataTable& metadata) {
    return Encoder(function, pointers, values, metadata).encode();
}

} // namespace passlens::dxil
