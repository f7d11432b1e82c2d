// LLVM's own instructions, in the order in which the snapshot lists them.
#include "core/formats/llvm/executable/lowering.h"

#include "core/exec/cooperation.h"
#include "core/exec/formulas.h"
#include "core/formats/dxil/operation_names.h"
#include "core/formats/dxil/tuples.h"
#include "core/formats/llvm/executable/high_level_call.h"
#include "core/formats/llvm/executable/high_level_names.h"
#include "core/formats/llvm/values.h"

#include <llvm/IR/DebugProgramInstruction.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>

namespace passlens::stepper {
namespace {

using enum Numeric::Kind;
using llvm::dyn_cast;
using Opcode = llvm::Instruction;
using Meaning = std::pair<Code, Numeric::Kind>;

const std::map<unsigned, Meaning> kBinary{
    {Opcode::Add, {Code::Add, Unsigned}},       {Opcode::Sub, {Code::Subtract, Unsigned}},
    {Opcode::Mul, {Code::Multiply, Unsigned}},  {Opcode::UDiv, {Code::Divide, Unsigned}},
    {Opcode::SDiv, {Code::Divide, Signed}},     {Opcode::URem, {Code::Remainder, Unsigned}},
    {Opcode::SRem, {Code::Remainder, Signed}},  {Opcode::FAdd, {Code::Add, Float}},
    {Opcode::FSub, {Code::Subtract, Float}},    {Opcode::FMul, {Code::Multiply, Float}},
    {Opcode::FDiv, {Code::Divide, Float}},      {Opcode::FRem, {Code::Remainder, Float}},
    {Opcode::Shl, {Code::ShiftLeft, Unsigned}}, {Opcode::LShr, {Code::ShiftRight, Unsigned}},
    {Opcode::AShr, {Code::ShiftRight, Signed}}, {Opcode::And, {Code::And, Unsigned}},
    {Opcode::Or, {Code::Or, Unsigned}},         {Opcode::Xor, {Code::Xor, Unsigned}}};

const std::map<llvm::Intrinsic::ID, Meaning> kIntrinsics{
    {llvm::Intrinsic::smin, {Code::Min, Signed}},       {llvm::Intrinsic::smax, {Code::Max, Signed}},
    {llvm::Intrinsic::umin, {Code::Min, Unsigned}},     {llvm::Intrinsic::umax, {Code::Max, Unsigned}},
    {llvm::Intrinsic::minnum, {Code::Min, Float}},      {llvm::Intrinsic::maxnum, {Code::Max, Float}},
    {llvm::Intrinsic::fma, {Code::MultiplyAdd, Float}}, {llvm::Intrinsic::fmuladd, {Code::MultiplyAdd, Float}},
    {llvm::Intrinsic::sqrt, {Code::Sqrt, Float}},       {llvm::Intrinsic::ctpop, {Code::CountBits, Unsigned}}};

const std::map<llvm::AtomicRMWInst::BinOp, Meaning> kAtomics{
    {llvm::AtomicRMWInst::Add, {Code::Add, Unsigned}}, {llvm::AtomicRMWInst::Sub, {Code::Subtract, Unsigned}},
    {llvm::AtomicRMWInst::And, {Code::And, Unsigned}}, {llvm::AtomicRMWInst::Or, {Code::Or, Unsigned}},
    {llvm::AtomicRMWInst::Xor, {Code::Xor, Unsigned}}, {llvm::AtomicRMWInst::Min, {Code::Min, Signed}},
    {llvm::AtomicRMWInst::Max, {Code::Max, Signed}},   {llvm::AtomicRMWInst::UMin, {Code::Min, Unsigned}},
    {llvm::AtomicRMWInst::UMax, {Code::Max, Unsigned}}};

Term applied(const Meaning& meaning, Terms x) {
    x.resize(3);
    return x[0].as(meaning.second).apply(meaning.first, x[1], x[2]);
}

Term compared(llvm::CmpInst::Predicate predicate, const Terms& x) {
    if (llvm::CmpInst::isFPPredicate(predicate))
        return compare(predicate, x[0], x[1]);
    const unsigned relation =
        (llvm::CmpInst::isTrueWhenEqual(predicate) ? 1U : 0U) |
        (llvm::ICmpInst::isGT(predicate) || llvm::ICmpInst::isGE(predicate) || predicate == llvm::CmpInst::ICMP_NE
             ? 2U
             : 0U) |
        (llvm::ICmpInst::isLT(predicate) || llvm::ICmpInst::isLE(predicate) || predicate == llvm::CmpInst::ICMP_NE
             ? 4U
             : 0U);
    return compare(relation, x[0].as(llvm::CmpInst::isSigned(predicate) ? Signed : Unsigned), x[1]);
}

class Lowering {
public:
    Lowering(const llvm::Module& module, const ir::Module& described, std::string_view entry, Executable& executable)
        : module_(module), described_(described), builder_(executable),
          shader_(module, described.get(), entry, builder_), values_(shader_.values),
          parameters_(shader_, module, described), pointers_(shader_, parameters_) {}

    void run() {
        std::uint32_t position = 0;
        forEachInstruction([&](const llvm::Value* value, const auto&) { positions_.emplace(value, position++); });
        const llvm::Function* entry = module_.getFunction(shader_.entry.symbol);
        if (entry == nullptr || entry->isDeclaration())
            throw Unsupported("IR from before its entry point is lowered");
        builder_.out.entry = static_cast<Index>(positions_[entry]);
        bindRayShaders(shader_, module_, described_,
                       [this](const llvm::Function& function) { return positions_[&function]; });
        for (const llvm::Function& function : module_)
            for (const llvm::Instruction& instruction : llvm::instructions(function))
                if (const auto* storage = dyn_cast<llvm::AllocaInst>(&instruction);
                    storage != nullptr &&
                    dxil::numberOf(storage->getArraySize()) <= 1) // PIX's passes ask for 0 and mean 1.
                    values_.allocate(instruction, *storage->getAllocatedType());
        forEachInstruction([this](const llvm::Value* value, const llvm::DbgVariableRecord* record) {
            shader_.approximation.reset();
            const bool isSupported =
                builder_.addInstruction([&] { return record != nullptr ? operandOf(*record) : lower(value); });
            if (const auto* instruction = llvm::dyn_cast_or_null<llvm::Instruction>(value))
                approximate(*instruction, isSupported);
        });
        builder_.finish();
        builder_.out.hasSquareQuads = std::ranges::any_of(builder_.out.operations, [](const Operation& operation) {
            return operation.code == Code::Derivative || operation.code == Code::QuadRead;
        });
    }

private:
    template <typename Visit>
    void forEachInstruction(const Visit& visit) const {
        for (const llvm::Function& function : module_) {
            if (function.isDeclaration())
                continue;
            visit(&function, nullptr);
            for (const llvm::Argument& argument : function.args())
                visit(&argument, nullptr);
            for (const llvm::BasicBlock& block : function) {
                visit(&block, nullptr);
                for (const llvm::Instruction& instruction : block) {
                    for (const llvm::DbgVariableRecord& record : llvm::filterDbgVars(instruction.getDbgRecordRange()))
                        visit(nullptr, &record);
                    visit(&instruction, nullptr);
                }
            }
            visit(nullptr, nullptr);
        }
    }

    /// Nothing for what is no value, or is of a type that the interpreter lacks.
    Operand valueIfAny(const llvm::Value& value) try {
        return value.getType()->isSized() && !llvm::isa<llvm::Function>(value) ? values_.value(value) : Operand{};
    } catch (const Unsupported&) {
        return {};
    }

    void approximate(const llvm::Instruction& instruction, bool isSupported) {
        const auto kind = isSupported ? builder_.approximationNeeded() : Approximation::Kind::Unknown;
        if (!kind && !shader_.approximation)
            return;
        const auto* call = dyn_cast<llvm::CallInst>(&instruction);
        const std::string_view callee = call == nullptr ? "" : call->getCalledOperand()->getName();
        Approximation own{.kind = kind.value_or(Approximation::Kind::Pure),
                          .operation = hashOf(instruction.getOpcode(), callee)};
        for (const llvm::Value* operand : instruction.operand_values())
            own.operands.push_back(valueIfAny(*operand));
        // One of dx.op is described alike before and after dxilgen, unless it gives its results through pointers.
        if (isSupported && shader_.approximation && call != nullptr &&
            llvm::any_of(call->args(), [](const llvm::Value* each) { return each->getType()->isPointerTy(); })) {
            own.kind = Approximation::Kind::Unknown;
            std::ranges::copy(shader_.approximation->operands, std::back_inserter(own.operands));
        } else if (isSupported && shader_.approximation) {
            own = *shader_.approximation;
        }
        builder_.out.results.back() = valueIfAny(instruction);
        builder_.approximate(own.kind, own.operation, std::move(own.operands));
    }

    /// A broken record must not end the run.
    Operand operandOf(const llvm::DbgVariableRecord& record) try {
        const auto* single = llvm::dyn_cast_or_null<llvm::ValueAsMetadata>(record.getRawLocation());
        return single == nullptr ? Operand{} : values_.value(*single->getValue());
    } catch (const Unsupported&) {
        return {};
    }

    Operand lower(const llvm::Value* value) {
        if (const auto* block = llvm::dyn_cast_or_null<llvm::BasicBlock>(value))
            enter(*block);
        if (const auto* function = llvm::dyn_cast_or_null<llvm::Function>(value))
            function_ = function;
        if (value == nullptr && patchConstantFunction() != nullptr)
            endHullShader();
        if (const auto* parameter = llvm::dyn_cast_or_null<llvm::Argument>(value)) {
            parameters_.enter(*parameter);
            return valueIfAny(*value);
        }
        const auto* instruction = llvm::dyn_cast_or_null<llvm::Instruction>(value);
        const std::optional<Terms> terms = instruction == nullptr ? std::nullopt : perform(*instruction);
        if (!terms || instruction->getType()->isVoidTy())
            return {};
        builder_.assign(values_.value(*instruction), *terms);
        return values_.value(*instruction);
    }

    /// All phis of a block take their values at once.
    void enter(const llvm::BasicBlock& block) {
        for (const llvm::PHINode& phi : block.phis()) {
            const Operand held = incoming_[&phi] = builder_.allocate(values_.shapeOf(*phi.getType()));
            for (const llvm::Use& use : phi.incoming_values())
                builder_.copy(held, values_.value(*use), Code::CopyIfFrom,
                              static_cast<Index>(positions_[phi.getIncomingBlock(use)]));
        }
    }

    Terms each(const llvm::User::const_op_range& operands, const std::function<Term(const Terms&)>& formula) {
        return forEachComponent(values_, {operands.begin(), operands.end()}, formula);
    }

    /// Nothing where the result has been given, or is of no use.
    std::optional<Terms> perform(const llvm::Instruction& instruction) {
        const auto operand = [&](unsigned at) { return values_.terms(instruction.getOperand(at)); };
        if (const auto binary = kBinary.find(instruction.getOpcode()); binary != kBinary.end())
            return each(instruction.operands(), [&](const Terms& x) { return applied(binary->second, x); });
        if (const auto* comparison = dyn_cast<llvm::CmpInst>(&instruction))
            return each(instruction.operands(),
                        [&](const Terms& x) { return compared(comparison->getPredicate(), x); });
        if (instruction.getType()->isPointerTy() && !pointers_.isPlain(&instruction) &&
            !llvm::isa<llvm::CallInst>(instruction))
            return std::nullopt; // Whatever uses it looks here for itself.
        if (instruction.isCast())
            return cast(instruction);
        if (instruction.isTerminator()) {
            leave(instruction);
            return std::nullopt;
        }
        switch (instruction.getOpcode()) {
        case Opcode::FNeg:
            return each(instruction.operands(), [](const Terms& x) { return -x[0]; });
        case Opcode::Select:
            return each(instruction.operands(), [](const Terms& x) { return x[0].choose(x[1], x[2]); });
        case Opcode::Freeze:
            return operand(0);
        case Opcode::PHI:
            return builder_.termsOf(incoming_.at(&instruction));
        case Opcode::Call:
            return call(llvm::cast<llvm::CallInst>(instruction));
        case Opcode::ExtractElement:
            return Terms{pick(operand(0), operand(1).at(0))};
        case Opcode::InsertElement:
            return replaced(operand(0), operand(2).at(0), operand(1).at(0));
        case Opcode::ShuffleVector: {
            Terms both = operand(0);
            std::ranges::copy(operand(1), std::back_inserter(both));
            Terms result;
            for (const int index : llvm::cast<llvm::ShuffleVectorInst>(instruction).getShuffleMask())
                result.push_back(index < 0 ? builder_.undefined(both.at(0).type) : both.at(index));
            return result;
        }
        case Opcode::ExtractValue:
            return partOf(builder_, values_.value(*instruction.getOperand(0)),
                          llvm::cast<llvm::ExtractValueInst>(instruction).getIndices());
        case Opcode::InsertValue:
            return withPart(builder_, values_.value(*instruction.getOperand(0)),
                            llvm::cast<llvm::InsertValueInst>(instruction).getIndices(), operand(1));
        default:
            return access(instruction);
        }
    }

    Terms cast(const llvm::Instruction& instruction) {
        const unsigned opcode = instruction.getOpcode();
        Numeric target = numericOf(*instruction.getType()->getScalarType());
        if (opcode == Opcode::BitCast || opcode == Opcode::AddrSpaceCast)
            return reinterpret(values_.terms(instruction.getOperand(0)), target);
        target.kind = opcode == Opcode::FPToSI ? Signed : target.kind;
        return each(instruction.operands(), [&](const Terms& x) {
            return (opcode == Opcode::SExt || opcode == Opcode::SIToFP ? x[0].asSigned() : x[0]).to(target);
        });
    }

    std::optional<Terms> access(const llvm::Instruction& instruction) {
        const llvm::Value* pointer = llvm::getPointerOperand(&instruction);
        if (llvm::isa<llvm::AllocaInst, llvm::FenceInst>(instruction)) {
            if (llvm::isa<llvm::AllocaInst>(instruction))
                builder_.emit({.code = Code::Forget, .a = values_.scalar(&instruction).place});
            return std::nullopt;
        }
        if (llvm::isa<llvm::LoadInst>(instruction)) {
            // A resource is not memory. The handle that DXIL makes of it looks here for itself.
            if (externalGlobalOf(pointer) != nullptr && !values_.isHighLevel && !isResource(*instruction.getType()))
                return std::nullopt;
            return pointers_.load(pointer, *instruction.getType());
        }
        if (llvm::isa<llvm::StoreInst>(instruction)) {
            pointers_.store(pointer, *instruction.getOperand(0));
            return std::nullopt;
        }
        if (const auto* element = dyn_cast<llvm::GEPOperator>(&instruction))
            return Terms{values_.addressOf(*element)};
        return atomic(instruction);
    }

    Terms atomic(const llvm::Instruction& instruction) {
        const auto* update = dyn_cast<llvm::AtomicRMWInst>(&instruction);
        if (update == nullptr
                ? !llvm::isa<llvm::AtomicCmpXchgInst>(instruction)
                : !kAtomics.contains(update->getOperation()) && update->getOperation() != llvm::AtomicRMWInst::Xchg)
            throw Unsupported(instruction.getOpcodeName());
        const Term address = values_.scalar(instruction.getOperand(0));
        const Term given = values_.scalar(instruction.getOperand(1));
        beginAtomic(builder_);
        const Term old = builder_.load(address, given.type);
        if (update == nullptr) {
            builder_.store(address, old.equals(given).choose(values_.scalar(instruction.getOperand(2)), old));
            return {old, old.equals(given)};
        }
        builder_.store(address, kAtomics.contains(update->getOperation())
                                    ? applied(kAtomics.at(update->getOperation()), {old, given})
                                    : given);
        return {old};
    }

    std::optional<Terms> call(const llvm::CallInst& call) {
        const auto* callee = dyn_cast<llvm::Function>(call.getCalledOperand());
        if (callee == nullptr)
            throw Unsupported("calls through pointers");
        if (!callee->isDeclaration()) {
            for (const llvm::Argument& parameter : callee->args())
                if (parameter.getArgNo() < call.arg_size())
                    builder_.copy(values_.value(parameter),
                                  pointers_.passed(*call.getArgOperand(parameter.getArgNo()), &parameter));
            builder_.call(positions_[callee], call.getType()->isVoidTy() ? Operand{} : values_.value(call));
            return std::nullopt;
        }
        if (const std::string_view operation = dxil::operationOf(&call); !operation.empty())
            return shader_.perform(call, operation);
        if (!highLevelGroupOf(&call).empty())
            return lowerHighLevel(shader_, pointers_, parameters_, call);
        return intrinsic(call, *callee);
    }

    std::optional<Terms> intrinsic(const llvm::CallInst& call, const llvm::Function& callee) {
        const llvm::StringRef name = callee.getName();
        if (const auto plain = kIntrinsics.find(callee.getIntrinsicID()); plain != kIntrinsics.end())
            return each(call.args(), [&](const Terms& x) { return applied(plain->second, x); });
        if (name.starts_with("llvm.fabs") || name.starts_with("llvm.abs"))
            return each(call.args(), [](const Terms& x) { return absolute(x[0]); });
        if (const auto* transfer = dyn_cast<llvm::MemTransferInst>(&call)) {
            pointers_.copy(transfer->getRawDest(), transfer->getRawSource(), transfer->getLength());
            return std::nullopt;
        }
        // DXC's markers, which keep passes from moving or removing things.
        if ((name.starts_with("dxil.convergent.marker") || name.starts_with("dx.preserve.")) && call.arg_size() > 0)
            return values_.terms(call.getArgOperand(0));
        if (name == "dx.break")
            return Terms{builder_.constant(kBool, 1)};
        const auto* known = dyn_cast<llvm::IntrinsicInst>(&call);
        if (name == "dx.noop" || name.starts_with("dx.attribute.precise") || name == "llvm.donothing" ||
            (known != nullptr && known->isAssumeLikeIntrinsic()))
            return std::nullopt;
        throw Unsupported("calls of " + ir::plainName(name));
    }

    /// Null outside a hull shader's entry point.
    [[nodiscard]] const llvm::Function* patchConstantFunction() const {
        const llvm::Function* function = module_.getFunction(shader_.entry.patchConstantFunction);
        return function_->getName() == shader_.entry.symbol && positions_.contains(function) ? function : nullptr;
    }

    /// At the end of the function, where each return leads: once every control point is written, the first goes on.
    void endHullShader() {
        groupBarrier(builder_);
        const Term controlPoint = shader_.signatures.controlPoint();
        builder_.emit({.code = Code::EnterIf,
                       .a = controlPoint.equals(controlPoint.like(0)).place,
                       .detail = positions_[patchConstantFunction()]});
        builder_.leave({});
    }

    /// Some of DXC's stages write the payload back after the call that ends the shader, so it ends with its block.
    bool endsAnyHitShader(const llvm::BasicBlock& block) {
        for (const llvm::Instruction& instruction : block) {
            const std::string_view name = operationOrIntrinsicOf(&instruction);
            if (name == "IgnoreHit" || name == "AcceptHitAndEndSearch") {
                builder_.emit({.code = name == "IgnoreHit" ? Code::IgnoreHit : Code::Terminate});
                return true;
            }
        }
        return false;
    }

    void leave(const llvm::Instruction& last) {
        if (endsAnyHitShader(*last.getParent()))
            return;
        const auto block = static_cast<Index>(positions_[last.getParent()]);
        if (const auto* exit = dyn_cast<llvm::ReturnInst>(&last)) {
            parameters_.leave(*exit);
            if (patchConstantFunction() != nullptr)
                builder_.jump(block, positions_[function_->back().getTerminator()] + 1);
            else
                builder_.leave(exit->getReturnValue() == nullptr ? Operand{}
                                                                 : pointers_.passed(*exit->getReturnValue()));
        } else if (const auto* choice = dyn_cast<llvm::SwitchInst>(&last)) {
            for (const auto& option : choice->cases())
                builder_.jump(block, positions_[option.getCaseSuccessor()],
                              values_.scalar(choice->getCondition()).equals(values_.scalar(option.getCaseValue())));
            builder_.jump(block, positions_[choice->getDefaultDest()]);
        } else if (const auto* branch = dyn_cast<llvm::BranchInst>(&last)) {
            if (branch->isConditional())
                builder_.jump(block, positions_[branch->getSuccessor(0)], values_.scalar(branch->getCondition()));
            builder_.jump(block, positions_[branch->getSuccessor(branch->getNumSuccessors() - 1)]);
        } else {
            throw Unsupported(last.getOpcodeName());
        }
    }

    const llvm::Module& module_;
    const ir::Module& described_;
    Builder builder_;
    DxilShader shader_;
    IrValues& values_;
    EntryParameters parameters_;
    Pointers pointers_;
    const llvm::Function* function_ = nullptr; // The one that is being lowered.
    std::unordered_map<const llvm::Value*, std::uint32_t> positions_;
    std::unordered_map<const llvm::Value*, Operand> incoming_;
};

} // namespace

Executable lowerIr(const ir::Module& module, const ir::Module& described, std::string_view entry) try {
    Executable executable;
    Lowering(module.get(), described, entry, executable).run();
    return executable;
} catch (const Unsupported& lack) {
    return {.whyNot = lack.what()};
}

} // namespace passlens::stepper
