#include "core/formats/llvm/function_reader.h"

#include "core/formats/llvm/record_reader.h"
#include "core/formats/llvm/values.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

namespace passlens::ir {
namespace {

using llvm::dyn_cast;
using Role = Instruction::Role;

bool onlyMarks(const llvm::Value* value) {
    const auto* intrinsic = dyn_cast<llvm::IntrinsicInst>(value);
    return intrinsic != nullptr &&
           (intrinsic->isAssumeLikeIntrinsic() || llvm::isa<llvm::ConvergenceControlInst>(intrinsic));
}

/// Front ends keep arguments, and the way out of nested scopes, in local memory of their own.
bool keepsBooks(const llvm::Instruction& instruction) {
    const auto* store = dyn_cast<llvm::StoreInst>(&instruction);
    const auto* choice = dyn_cast<llvm::SwitchInst>(&instruction);
    const auto* load = dyn_cast<llvm::LoadInst>(choice == nullptr ? &instruction : choice->getCondition());
    if (store != nullptr)
        return llvm::isa<llvm::AllocaInst>(store->getPointerOperand()) &&
               llvm::isa<llvm::Argument, llvm::ConstantInt>(store->getValueOperand());
    return load != nullptr && llvm::isa<llvm::AllocaInst>(load->getPointerOperand()) && load->hasOneUse() &&
           llvm::isa<llvm::SwitchInst>(load->user_back());
}

Role roleOf(const llvm::Instruction& instruction, const Conventions& conventions, bool inPrologue) {
    if (llvm::isa<llvm::AllocaInst>(instruction))
        return Role::Storage;
    if (llvm::isa<llvm::PHINode>(instruction))
        return Role::Phi;
    if (const auto* branch = dyn_cast<llvm::BranchInst>(&instruction);
        llvm::isa<llvm::UnreachableInst>(instruction) || (branch != nullptr && branch->isUnconditional()))
        return Role::Jump;
    if (const auto* call = dyn_cast<llvm::CallBase>(&instruction);
        call != nullptr && call->getCalledFunction() != nullptr && !call->getCalledFunction()->isDeclaration())
        return Role::Call;
    const bool changesNoBits = llvm::isa<llvm::BitCastInst>(instruction) && instruction.getType()->isPointerTy();
    return onlyMarks(&instruction) || changesNoBits ||
                   (!instruction.getDebugLoc() &&
                    (inPrologue || keepsBooks(instruction) || conventions.isPlumbing(instruction)))
               ? Role::Plumbing
               : Role::Code;
}

class FunctionReader {
public:
    FunctionReader(const Module& module, const Listing& listing, const Conventions& conventions,
                   DebugInfoReader& descriptions, Snapshot& snapshot)
        : module_(module), listing_(listing), conventions_(conventions), descriptions_(descriptions),
          snapshot_(snapshot) {}

    void read() {
        for (const llvm::Function& function : module_.get())
            if (!function.isDeclaration())
                functionIndex_.emplace(&function, count(functionIndex_));
        for (const llvm::Function& function : module_.get())
            if (!function.isDeclaration())
                readFunction(function);
    }

private:
    Instruction& add(Role role, std::string_view opcode, TextSpan text, const void* entity) {
        const auto [entry, isNew] = opcodes_.try_emplace(opcode, count(snapshot_.opcodes));
        if (isNew)
            snapshot_.opcodes.emplace_back(opcode);
        indexOf_[entity] = count(snapshot_.instructions);
        descriptions_.user = text;
        descriptions_.origins().instructions.push_back(entity);
        Instruction& instruction = snapshot_.instructions.emplace_back();
        instruction.role = role;
        instruction.opcode = entry->second;
        instruction.function = count(snapshot_.functions);
        instruction.block = role == Role::Header || role == Role::Parameter ? kNone : count(snapshot_.blocks);
        instruction.text = text;
        instruction.form = instruction.operation = hashOf(opcode);
        return instruction;
    }

    void readFunction(const llvm::Function& function) {
        indexOf_.clear();
        Function built;
        built.begin = count(snapshot_.instructions);
        built.firstBlock = count(snapshot_.blocks);
        built.name = plainName(function.getName());
        built.entryName = function.hasLocalLinkage() ? "" : built.name;
        built.signature = values_.hashOfType(function.getFunctionType());
        const TextSpan heading = listing_.spanOf(&function);
        decoded(add(Role::Header, "define", heading, &function), "function " + built.name);
        built.description = descriptions_.scope(function.getMetadata(llvm::LLVMContext::MD_dbg));
        addParameters(function, heading);
        for (const llvm::BasicBlock& block : function)
            addBlock(block);
        const std::size_t end = listing_.text.find("\n}\n", snapshot_.instructions.back().text.offset) + 1;
        add(Role::Header, "end", {static_cast<std::uint32_t>(end), 1}, nullptr);
        built.end = count(snapshot_.instructions);
        built.endBlock = count(snapshot_.blocks);
        for (const llvm::BasicBlock& block : function)
            connect(block);
        snapshot_.functions.push_back(std::move(built));
    }

    void addParameters(const llvm::Function& function, TextSpan heading) {
        const std::string_view text = std::string_view(listing_.text).substr(heading.offset, heading.size);
        unsigned unnamed = 0;
        for (const llvm::Argument& argument : function.args()) {
            const std::string name =
                argument.hasName() ? concat(" %", std::string_view(argument.getName())) : concat(" %", unnamed++);
            const std::size_t at = std::min(text.rfind(name + ','), text.rfind(name + ')'));
            const TextSpan span = at == std::string_view::npos
                                      ? TextSpan{heading.offset, 0}
                                      : TextSpan{heading.offset + static_cast<std::uint32_t>(at) + 1,
                                                 static_cast<std::uint32_t>(name.size()) - 1};
            Instruction& parameter = add(Role::Parameter, "argument", span, &argument);
            parameter.form = parameter.operation =
                hashOf(parameter.form, values_.hashOfType(argument.getType()), argument.getArgNo());
            decoded(parameter, name.substr(1) + " = argument");
        }
    }

    void addBlock(const llvm::BasicBlock& block) {
        const Index begin = count(snapshot_.instructions);
        if (Instruction& label = add(Role::Label, "label", listing_.spanOf(&block), &block); label.text.size == 0)
            decoded(label, "entry:");
        bool inPrologue = block.isEntryBlock();
        for (const llvm::Instruction& instruction : block) {
            for (const llvm::DbgVariableRecord& record : llvm::filterDbgVars(instruction.getDbgRecordRange())) {
                Instruction& added = add(Role::Record, record.isDbgDeclare() ? "dbg_declare" : "dbg_value",
                                         listing_.spanOf(&record), &record);
                added.location = descriptions_.location(record.getDebugLoc().getAsMDNode());
            }
            Instruction& added = add(roleOf(instruction, conventions_, inPrologue), instruction.getOpcodeName(),
                                     listing_.spanOf(&instruction), &instruction);
            inPrologue = inPrologue && !added.isExecutable();
            added.location = descriptions_.location(instruction.getDebugLoc().getAsMDNode());
            added.operation = values_.operationOf(instruction);
            added.form = values_.formOf(instruction, added.operation);
            const std::string_view text = textOf(added);
            const auto rest =
                static_cast<std::uint32_t>(std::min({text.find(", align "), text.find(", !"), text.size()}));
            added.boilerplate = {added.text.offset + rest, added.text.size - rest};
        }
        snapshot_.blocks.push_back({begin, count(snapshot_.instructions), {}});
    }

    [[nodiscard]] std::string_view textOf(const Instruction& instruction) const {
        return std::string_view(listing_.text).substr(instruction.text.offset, instruction.text.size);
    }

    void decoded(Instruction& instruction, std::string text) {
        instruction.decoded = append(snapshot_.decodedTexts, std::move(text));
    }

    [[nodiscard]] Index operandFor(const llvm::Value* value) const {
        if (value == nullptr || llvm::isa<llvm::UndefValue>(value))
            return kUndefinedValue;
        const auto found = llvm::isa<llvm::Constant>(value) ? indexOf_.end() : indexOf_.find(value);
        return found == indexOf_.end() ? kModuleValue : found->second;
    }

    [[nodiscard]] std::string nameOf(const llvm::Value* value) const {
        const Index index = operandFor(value);
        if (index < 0)
            return constantText(value);
        const std::string_view text = textOf(snapshot_.instructions[index]);
        return std::string(text.substr(0, text.find(" = ")));
    }

    /// Everything that needs instructions further on.
    void connect(const llvm::BasicBlock& block) {
        const Conventions::Namer name = [this](const llvm::Value* value) { return nameOf(value); };
        for (const llvm::Instruction& instruction : block) {
            for (const llvm::DbgVariableRecord& record : llvm::filterDbgVars(instruction.getDbgRecordRange()))
                connectRecord(record, name);
            Instruction& added = snapshot_.instructions[indexOf_.at(&instruction)];
            added.firstOperand = count(snapshot_.operands);
            for (const llvm::Value* operand : instruction.operand_values())
                snapshot_.operands.push_back(operandFor(operand));
            added.operandCount = count(snapshot_.operands) - added.firstOperand;
            if (added.role == Role::Call)
                added.detail = functionIndex_.at(llvm::cast<llvm::CallBase>(instruction).getCalledFunction());
            if (const std::string reading = conventions_.decoded(instruction, name); !reading.empty())
                decoded(added,
                        instruction.getType()->isVoidTy() ? reading : concat(nameOf(&instruction), " = ", reading));
            addWrites(instruction);
        }
        const llvm::Instruction* last = block.getTerminator();
        for (unsigned successor = 0; last != nullptr && successor < last->getNumSuccessors(); ++successor)
            if (const Index target = operandFor(last->getSuccessor(successor)); target >= 0)
                snapshot_.blocks[snapshot_.instructions[indexOf_.at(&block)].block].successors.push_back(
                    snapshot_.instructions[target].block);
    }

    void connectRecord(const llvm::DbgVariableRecord& source, const Conventions::Namer& name) {
        const Index index = indexOf_.at(&source);
        Instruction& added = snapshot_.instructions[index];
        descriptions_.user = added.text;
        auto [record, operands] = readRecord(source, module_, descriptions_, snapshot_, name);
        record.instruction = index;
        added.operation = hashOf(added.operation, pieceName(snapshot_, record));
        added.form = hashOf(added.operation, record.expression, record.binding);
        added.firstOperand = count(snapshot_.operands);
        added.operandCount = count(operands);
        record.value = operands.empty() ? kUndefinedValue : kModuleValue;
        for (const llvm::Value* operand : operands) {
            snapshot_.operands.push_back(operandFor(operand));
            record.value = std::max(record.value, snapshot_.operands.back());
            added.form = mix(added.form, values_.hashOfValue(operand));
        }
        added.detail = append(snapshot_.records, std::move(record));
    }

    void addWrites(const llvm::Instruction& instruction) {
        const auto write = [&](const llvm::Value* pointer, const llvm::Value* stored) {
            const auto [base, range] =
                targetOf(pointer, stored == nullptr ? nullptr : stored->getType(), module_.get().getDataLayout());
            if (operandFor(base) >= 0)
                snapshot_.writes.push_back({indexOf_.at(&instruction), operandFor(base), range, operandFor(stored)});
            // DXC takes the address of a matrix's row or element by a call.
            for (const auto* call = dyn_cast<llvm::CallInst>(base); call != nullptr;) {
                const auto* const inner =
                    llvm::find_if(call->args(), [](const llvm::Use& each) { return each->getType()->isPointerTy(); });
                const llvm::Value* const whole =
                    inner == call->arg_end() ? nullptr : targetOf(*inner, nullptr, module_.get().getDataLayout()).first;
                if (whole != nullptr && operandFor(whole) >= 0)
                    snapshot_.writes.push_back({indexOf_.at(&instruction), operandFor(whole)});
                call = llvm::dyn_cast_or_null<llvm::CallInst>(whole);
            }
        };
        const auto* store = dyn_cast<llvm::StoreInst>(&instruction);
        if (store != nullptr)
            write(store->getPointerOperand(), store->getValueOperand());
        if (!instruction.mayWriteToMemory() || onlyMarks(&instruction))
            return;
        // Whatever is given an address, memory included, may write through it.
        for (const llvm::Value* operand : instruction.operand_values())
            if (operand->getType()->isPointerTy() && (store == nullptr || operand != store->getPointerOperand()))
                write(operand, nullptr);
    }

    const Module& module_;
    const Listing& listing_;
    const Conventions& conventions_;
    DebugInfoReader& descriptions_;
    Snapshot& snapshot_;
    Values values_;
    std::unordered_map<const llvm::Function*, Index> functionIndex_;
    std::unordered_map<const void*, Index> indexOf_; // Within the function being read.
    std::unordered_map<std::string_view, Index> opcodes_;
};

} // namespace

void readFunctions(const Module& module, const Listing& listing, const Conventions& conventions,
                   DebugInfoReader& descriptions, Snapshot& snapshot) {
    FunctionReader(module, listing, conventions, descriptions, snapshot).read();
}

} // namespace passlens::ir
