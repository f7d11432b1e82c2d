#include "core/formats/spirv/function_reader.h"

#include "core/formats/spirv/record_reader.h"
#include "core/formats/spirv/tools.h"

#include <algorithm>

namespace passlens::spirv {
namespace {

using Role = Instruction::Role;

Role roleOf(const Op& op) {
    switch (op.code) {
    case spv::Op::OpFunction:
    case spv::Op::OpFunctionEnd:
        return Role::Header;
    case spv::Op::OpFunctionParameter:
        return Role::Parameter;
    case spv::Op::OpLabel:
        return Role::Label;
    case spv::Op::OpVariable:
    case spv::Op::OpUndef:
        return Role::Storage;
    case spv::Op::OpPhi:
        return Role::Phi;
    case spv::Op::OpSelectionMerge:
    case spv::Op::OpLoopMerge:
        return Role::Merge;
    case spv::Op::OpBranch:
    case spv::Op::OpUnreachable:
        return Role::Jump;
    case spv::Op::OpFunctionCall:
        return Role::Call;
    default:
        break;
    }
    if (op.debug == DebugOp::Declare || op.debug == DebugOp::Value)
        return Role::Record;
    return op.debug == DebugOp::FunctionDefinition ? Role::FunctionLink : Role::Code;
}

bool isBranch(const Op& op) {
    return op.code == spv::Op::OpBranch || op.code == spv::Op::OpBranchConditional || op.code == spv::Op::OpSwitch;
}

bool isTerminator(const Op& op) {
    const std::string_view name = op.result == 0 ? opcodeName(static_cast<std::uint32_t>(op.code)) : "";
    return isBranch(op) || name.starts_with("Return") || name == "Kill" || name == "Unreachable" ||
           name == "TerminateInvocation" || name == "TerminateRayKHR" || name == "IgnoreIntersectionKHR" ||
           name == "EmitMeshTasksEXT";
}

/// Instructions that take a pointer and leave its memory as it is.
bool onlyReads(const Op& op) {
    return op.isDebug() || op.code == spv::Op::OpLoad || op.code == spv::Op::OpAccessChain ||
           op.code == spv::Op::OpInBoundsAccessChain || op.code == spv::Op::OpCopyObject;
}

/// The result type and, for an extended instruction, its opcode and set as well.
TextSpan boilerplateOf(const Op& op, std::string_view text) {
    const std::size_t opcode = text.find("= Op");
    if (op.type == 0 || opcode == std::string_view::npos)
        return {};
    const bool extended = op.code == spv::Op::OpExtInst;
    const std::size_t begin = extended ? opcode + 1 : text.find(' ', opcode + 2);
    std::size_t end = begin;
    for (int words = extended ? 3 : 1; words > 0 && end != std::string_view::npos; --words)
        end = text.find(' ', end + 1);
    if (end == std::string_view::npos)
        return {};
    return {op.text.offset + static_cast<std::uint32_t>(begin), static_cast<std::uint32_t>(end - begin)};
}

class FunctionReader {
public:
    FunctionReader(const Module& module, const Values& values, DebugInfoReader& descriptions, Snapshot& snapshot)
        : module_(module), values_(values), descriptions_(descriptions), snapshot_(snapshot),
          instructionOfId_(module.idBound(), kNone) {}

    void read() {
        for (const Op& op : module_.ops()) {
            if (applyMarker(op))
                continue;
            if (op.code == spv::Op::OpFunction)
                beginFunction(op);
            if (function_ != kNone && op.isInSnapshot())
                addInstruction(op);
            else if (roleOf(op) == Role::Record)
                descriptions_.variable(op, op.operand(DebugRecord::Variable));
        }
        for (Index index = 0; index < count(ops_); ++index)
            connect(index, *ops_[index]);
        nameEntryPoints();
    }

private:
    bool applyMarker(const Op& op) {
        if (op.code == spv::Op::OpLine) {
            plainLine_ = {{descriptions_.fileNamed(op, op.word(1)), op.word(2), op.word(3)}, 0, 0, kNone, kNone, true};
        } else if (op.code == spv::Op::OpNoLine) {
            plainLine_ = {};
        } else if (op.debug == DebugOp::Line) {
            const Position start{descriptions_.file(op, op.operand(DebugLine::Source)),
                                 module_.number(op, DebugLine::LineStart), module_.number(op, DebugLine::ColumnStart)};
            debugLine_ = {
                start, module_.number(op, DebugLine::LineEnd), module_.number(op, DebugLine::ColumnEnd), kNone, kNone,
                true};
        } else if (op.debug == DebugOp::NoLine) {
            debugLine_ = {};
        } else if (op.debug == DebugOp::Scope) {
            scope_ = descriptions_.scope(op, op.operand(DebugScope::Scope));
            site_ = op.operandCount() > DebugScope::InlinedAt && scope_ != kNone
                        ? descriptions_.site(op, op.operand(DebugScope::InlinedAt))
                        : kNone;
        } else if (op.debug == DebugOp::NoScope) {
            scope_ = site_ = kNone;
        } else {
            if (function_ == kNone && op.code != spv::Op::OpFunction)
                plainLine_ = {}; // The line of a global does not reach into the first function.
            return false;
        }
        return true;
    }

    void beginFunction(const Op& op) {
        Function function;
        function.name = values_.debugName(op.result).substr(0, values_.debugName(op.result).find('('));
        function.signature = values_.hashOfId(op.word(4));
        function.description = descriptions_.scopeOfFunction(op.result);
        function.begin = count(snapshot_.instructions);
        function.firstBlock = count(snapshot_.blocks);
        function_ = append(snapshot_.functions, std::move(function));
        block_ = kNone;
    }

    void addInstruction(const Op& op) {
        const Index index = count(snapshot_.instructions);
        if (op.code == spv::Op::OpLabel)
            block_ = append(snapshot_.blocks, Block{index, index, {}});
        else if (op.code == spv::Op::OpFunctionEnd)
            block_ = kNone;

        Instruction instruction;
        instruction.role = roleOf(op);
        instruction.opcode = opcodeIndex(op);
        instruction.function = function_;
        instruction.block = block_;
        instruction.location = debugLine_.lineStated ? debugLine_ : plainLine_;
        instruction.location.lineStated = instruction.location.lineStated || (scope_ != kNone && module_.isFromLlvm());
        instruction.location.scope = scope_;
        instruction.location.site = site_;
        instruction.text = op.text;
        instruction.boilerplate = boilerplateOf(op, module_.textOf(op));
        instruction.operation =
            hashOf(op.code, values_.hashOfId(op.type), op.code == spv::Op::OpExtInst ? op.word(4) : 0);
        instruction.form = values_.formOf(op);
        snapshot_.instructions.push_back(instruction);
        ops_.push_back(&op);
        descriptions_.origins().instructions.push_back(&op);
        if (op.result != 0)
            instructionOfId_[op.result] = index;

        snapshot_.functions[function_].end = index + 1;
        snapshot_.functions[function_].endBlock = count(snapshot_.blocks);
        if (block_ != kNone)
            snapshot_.blocks[block_].end = index + 1;
        if (isTerminator(op) || op.code == spv::Op::OpFunctionEnd) {
            plainLine_ = debugLine_ = {};
            scope_ = site_ = kNone;
        }
        if (op.code == spv::Op::OpFunctionEnd)
            function_ = kNone;
    }

    Index opcodeIndex(const Op& op) {
        const auto [entry, isNew] = opcodes_.try_emplace(op.code, count(snapshot_.opcodes));
        if (isNew)
            snapshot_.opcodes.push_back(concat("Op", opcodeName(static_cast<std::uint32_t>(op.code))));
        return entry->second;
    }

    [[nodiscard]] Index instructionOf(Id id) const {
        return id < instructionOfId_.size() ? instructionOfId_[id] : kNone;
    }

    [[nodiscard]] Index operandFor(Id id) const {
        const Op* definition = module_.definition(id);
        if (definition == nullptr || definition->code == spv::Op::OpUndef)
            return kUndefinedValue;
        return definition->code == spv::Op::OpFunction ? kModuleValue : instructionOf(id);
    }

    [[nodiscard]] Index functionOf(Id id) const {
        return module_.definition(id, spv::Op::OpFunction) == nullptr
                   ? kNone
                   : snapshot_.instructions[instructionOf(id)].function;
    }

    /// Everything that needs ids defined further on.
    void connect(Index index, const Op& op) {
        Instruction& instruction = snapshot_.instructions[index];
        instruction.firstOperand = count(snapshot_.operands);
        if (instruction.role == Role::Record) {
            Record record = readRecord(op, module_, values_, descriptions_);
            record.instruction = index;
            record.value = operandFor(op.operand(DebugRecord::Value));
            snapshot_.operands.push_back(record.value);
            instruction.operation = hashOf(instruction.operation, values_.hashOfId(op.operand(DebugRecord::Variable)));
            for (const std::int64_t step : record.piece.path)
                instruction.operation = hashOf(instruction.operation, step);
            instruction.detail = append(snapshot_.records, std::move(record));
        } else if (instruction.role == Role::FunctionLink) {
            linkFunction(instruction, op);
        } else {
            for (const std::uint16_t position : op.idWords)
                snapshot_.operands.push_back(operandFor(op.words[position]));
            addWrites(index, op);
        }
        instruction.operandCount = count(snapshot_.operands) - instruction.firstOperand;
        if (instruction.role == Role::Call) {
            instruction.detail = functionOf(op.word(3));
            instruction.operation = hashOf(instruction.operation, values_.hashOfId(op.word(3)));
        }
        if (isBranch(op) && instruction.block != kNone)
            for (const Index target : snapshot_.operandsOf(index))
                if (target >= 0 && snapshot_.instructions[target].role == Role::Label &&
                    snapshot_.instructions[target].function == instruction.function)
                    snapshot_.blocks[instruction.block].successors.push_back(snapshot_.instructions[target].block);
    }

    void linkFunction(Instruction& link, const Op& op) {
        link.detail = descriptions_.scope(op, op.operand(DebugFunctionDefinition::Function));
        if (link.detail != kNone && snapshot_.scopes[link.detail].kind != Scope::Kind::Function) {
            descriptions_.reportOperand(op, "description", op.operand(DebugFunctionDefinition::Function),
                                        "a DebugFunction");
            link.detail = kNone;
        }
        if (functionOf(op.operand(DebugFunctionDefinition::Definition)) != link.function)
            descriptions_.reportOperand(op, "function", op.operand(DebugFunctionDefinition::Definition),
                                        "the function that holds it");
        else if (snapshot_.functions[link.function].description == kNone)
            snapshot_.functions[link.function].description = link.detail;
    }

    void addWrites(Index index, const Op& op) {
        const auto write = [&](Id pointer, Index value) {
            const auto [base, range] = values_.target(pointer);
            if (instructionOf(base) != kNone)
                snapshot_.writes.push_back({index, instructionOf(base), range, value});
        };
        if (op.code == spv::Op::OpStore) {
            write(op.word(1), operandFor(op.word(2)));
        } else if (op.code == spv::Op::OpVariable) {
            if (op.word(4) != 0)
                write(op.result, operandFor(op.word(4)));
        } else if (!onlyReads(op)) {
            for (const std::uint16_t position : op.idWords)
                if (module_.pointeeOf(op.words[position]) != 0)
                    write(op.words[position], kUndefinedValue);
        }
    }

    void nameEntryPoints() {
        for (const Op& op : module_.globals()) {
            const bool exported = op.code == spv::Op::OpDecorate &&
                                  op.word(2) == static_cast<std::uint32_t>(spv::Decoration::LinkageAttributes) &&
                                  op.words.back() != static_cast<std::uint32_t>(spv::LinkageType::Import);
            if (op.code != spv::Op::OpEntryPoint && !exported)
                continue;
            const Index function = functionOf(op.word(exported ? 1 : 2));
            if (function == kNone)
                continue;
            snapshot_.functions[function].entryName = op.string(3);
            if (snapshot_.functions[function].name.empty())
                snapshot_.functions[function].name = op.string(3);
        }
    }

    const Module& module_;
    const Values& values_;
    DebugInfoReader& descriptions_;
    Snapshot& snapshot_;
    std::vector<const Op*> ops_; // One for each instruction of the snapshot.
    std::vector<Index> instructionOfId_;
    std::unordered_map<spv::Op, Index> opcodes_;
    Index function_ = kNone;
    Index block_ = kNone;
    // The three marker states are independent of each other.
    Location plainLine_;
    Location debugLine_;
    Index scope_ = kNone;
    Index site_ = kNone;
};

} // namespace

void readFunctions(const Module& module, const Values& values, DebugInfoReader& descriptions, Snapshot& snapshot) {
    FunctionReader(module, values, descriptions, snapshot).read();
}

} // namespace passlens::spirv
