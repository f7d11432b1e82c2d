// Control flow, calls, records, and what a stage emits. The other instructions are in the files beside this one.
#include "core/formats/spirv/executable/lowering.h"

#include "core/exec/cooperation.h"
#include "core/formats/spirv/executable/spirv_module.h"

#include <spirv/unified1/GLSL.std.450.h>

namespace passlens::stepper {
namespace {

class Lowering {
public:
    Lowering(const Snapshot& snapshot, std::string_view entry, Executable& executable)
        : snapshot_(snapshot), builder_(executable), module_(snapshot, entry, builder_) {}

    void run() {
        builder_.out.entry = static_cast<Index>(positionOf(module_.entryFunction()));
        for (const SpirvInstruction& instruction : module_.instructions()) {
            if (instruction.position == kNone)
                continue;
            if (!builder_.addInstruction([&] { return lower(instruction); }))
                approximate(instruction, Approximation::Kind::Unknown);
            else if (const std::optional<Approximation::Kind> kind = approximationOf(instruction))
                approximate(instruction, *kind);
        }
        builder_.finish();
    }

private:
    [[nodiscard]] std::optional<Approximation::Kind> approximationOf(const SpirvInstruction& instruction) const {
        const std::string_view name = instruction.name;
        const bool interpolates = module_.setOf(instruction) == "GLSL.std.450" &&
                                  instruction[1] >= GLSLstd450InterpolateAtCentroid &&
                                  instruction[1] <= GLSLstd450InterpolateAtOffset;
        if (name.starts_with("OpAtomic") || name.starts_with("OpGroup") || contains(name, "Barrier") ||
            contains(name, "Invocation"))
            return Approximation::Kind::Convergent;
        if (contains(name, "Image") || interpolates ||
            (instruction.code >= Op::OpDPdx && instruction.code <= Op::OpFwidthCoarse))
            return Approximation::Kind::Pure;
        return builder_.approximationNeeded();
    }

    /// Nothing for what is no value, or is of a type that the interpreter lacks.
    Operand valueIfAny(Id id) try {
        return module_.definition(id).type == 0 ? Operand{} : module_.value(id);
    } catch (const Unsupported&) {
        return {};
    }

    void approximate(const SpirvInstruction& instruction, Approximation::Kind kind) {
        const spirv::Op& op = *instruction.parsed;
        Hash operation = hashOf(op.code);
        std::vector<Operand> operands;
        for (std::size_t at = op.words.size() - instruction.operands.size(); at < op.words.size(); ++at) {
            if (std::ranges::count(op.idWords, at) > 0)
                operands.push_back(valueIfAny(op.words[at]));
            else if (!contains(instruction.name, "Image")) // An optimiser turns Offset into ConstOffset.
                operation = mix(operation, op.words[at]);
        }
        if (kind == Approximation::Kind::Unknown && op.result != 0)
            builder_.out.results.back() = valueIfAny(op.result);
        builder_.approximate(kind, operation, std::move(operands));
    }

    [[nodiscard]] std::uint32_t positionOf(Id id) const {
        const SpirvInstruction& target = module_.definition(id);
        if (target.position == kNone || (target.code != Op::OpLabel && target.code != Op::OpFunction))
            throw Unsupported("a jump to what is not code");
        return target.position;
    }

    /// The instructions after `first`.
    [[nodiscard]] std::span<const SpirvInstruction> after(const SpirvInstruction& first) const {
        return std::span(module_.instructions()).subspan(&first - module_.instructions().data() + 1);
    }

    Operand lower(const SpirvInstruction& instruction) {
        switch (instruction.code) {
        case Op::OpNop:
        case Op::OpAssumeTrueKHR:
        case Op::OpSelectionMerge:
            return {};
        case Op::OpFunction:
            function_ = instruction.result;
            return {};
        case Op::OpLoopMerge:
            builder_.emit(
                {.code = Code::LoopMerge, .b = static_cast<Register>(block_), .detail = positionOf(instruction[0])});
            return {};
        case Op::OpFunctionParameter:
            return module_.value(instruction.result);
        case Op::OpUndef:
            return module_.define(instruction,
                                  Terms(module_.terms(instruction.result).size(), builder_.undefined(kUint)));
        case Op::OpVariable:
            return module_.addVariable(instruction);
        case Op::OpLabel:
            enterBlock(instruction);
            return {};
        case Op::OpPhi:
            return module_.define(instruction, builder_.termsOf(incoming_.at(instruction.result)));
        case Op::OpFunctionCall:
            return call(instruction);
        default:
            if (instruction.code == newer::kUntypedVariable)
                return module_.addVariable(instruction);
            if (const std::optional<Operand> result = lowerMemory(module_, instruction))
                return *result;
            return leaves(instruction) || emits(instruction) ? Operand{} : compute(instruction);
        }
    }

    Operand compute(const SpirvInstruction& instruction) {
        const std::string_view set = module_.setOf(instruction);
        if (module_.isDebug(instruction))
            return operandOfRecord(instruction);
        if (set == "GLSL.std.450")
            return module_.define(instruction, lowerGlsl(module_, instruction));
        if (set.starts_with("NonSemantic."))
            return {};
        for (const auto lower : {lowerCooperativeMatrix, lowerComposite, lowerArithmetic, lowerImage, lowerCooperation})
            if (const std::optional<Terms> terms = lower(module_, instruction))
                return module_.define(instruction, *terms);
        if (const std::optional<Terms> terms = lowerRay(module_, instruction, function_))
            return module_.define(instruction, *terms);
        throw Unsupported(std::string(set.empty() ? instruction.name : set));
    }

    /// A broken record must not end the run.
    Operand operandOfRecord(const SpirvInstruction& record) try {
        const Instruction& instruction = snapshot_.instructions[record.position];
        const bool names = instruction.role == Instruction::Role::Record &&
                           snapshot_.records[instruction.detail].binding != Record::Binding::Nothing;
        return names ? module_.value(record[3]) : Operand{};
    } catch (const Unsupported&) {
        return {};
    }

    /// All phis of a block take their values at once.
    void enterBlock(const SpirvInstruction& label) {
        block_ = label.position;
        for (const SpirvInstruction& phi : after(label)) {
            if (phi.code != Op::OpPhi && !module_.isDebug(phi))
                break;
            if (phi.code != Op::OpPhi)
                continue;
            const Operand held = incoming_[phi.result] = builder_.allocate(module_.shapeOf(phi.type));
            for (std::size_t at = 0; at + 1 < phi.operands.size(); at += 2)
                builder_.copy(held, module_.value(phi[at]), Code::CopyIfFrom,
                              static_cast<Index>(positionOf(phi[at + 1])));
        }
    }

    Operand call(const SpirvInstruction& instruction) {
        std::size_t argument = 1;
        for (const SpirvInstruction& parameter : after(module_.definition(instruction[0]))) {
            if (parameter.code == Op::OpFunctionParameter)
                builder_.copy(module_.value(parameter.result), module_.value(instruction[argument++]));
            else if (!module_.isDebug(parameter))
                break;
        }
        const Operand result =
            module_.definition(instruction.type).code == Op::OpTypeVoid ? Operand{} : module_.value(instruction.result);
        builder_.call(positionOf(instruction[0]), result);
        return result;
    }

    void storeOutputs(const SpirvInstruction& instruction, std::initializer_list<const char*> names) {
        for (std::size_t at = 0; const char* name : names)
            builder_.store(builder_.outputNamed(name, kUint), module_.scalar(instruction[at++]));
    }

    bool emits(const SpirvInstruction& instruction) {
        switch (instruction.code) {
        case Op::OpEmitVertex:
        case Op::OpEmitStreamVertex:
            builder_.emit({.code = Code::EmitVertex});
            return true;
        case Op::OpEndPrimitive:
        case Op::OpEndStreamPrimitive:
            builder_.emit({.code = Code::EndPrimitive});
            return true;
        case Op::OpSetMeshOutputsEXT:
            storeOutputs(instruction, {"vertexCount", "primitiveCount"});
            return true;
        case Op::OpEmitMeshTasksEXT:
            storeOutputs(instruction, {"meshGroups.x", "meshGroups.y", "meshGroups.z"});
            builder_.emit({.code = Code::Terminate});
            return true;
        default:
            return false;
        }
    }

    bool leaves(const SpirvInstruction& instruction) {
        switch (instruction.code) {
        case Op::OpBranchConditional:
            builder_.jump(block_, positionOf(instruction[1]), module_.scalar(instruction[0]));
            builder_.jump(block_, positionOf(instruction[2]));
            return true;
        case Op::OpSwitch: {
            const Term selector = module_.scalar(instruction[0]);
            const std::size_t words = selector.type.bits > 32 ? 2 : 1;
            for (std::size_t at = 2; at + words < instruction.operands.size(); at += words + 1)
                builder_.jump(block_, positionOf(instruction[at + words]),
                              selector.equals(builder_.constant(
                                  selector.type,
                                  instruction[at] | (words == 2 ? std::uint64_t{instruction[at + 1]} << 32U : 0))));
            builder_.jump(block_, positionOf(instruction[1]));
            return true;
        }
        case Op::OpBranch:
            builder_.jump(block_, positionOf(instruction[0]));
            return true;
        case Op::OpReturn:
            builder_.leave({});
            return true;
        case Op::OpReturnValue:
            builder_.leave(module_.value(instruction[0]));
            return true;
        case Op::OpKill:
        case Op::OpTerminateInvocation:
            builder_.emit({.code = Code::DiscardIf, .a = builder_.constant(kBool, 1).place});
            return true;
        case Op::OpDemoteToHelperInvocation:
            demoteIf(builder_.constant(kBool, 1));
            return true;
        case Op::OpIgnoreIntersectionKHR:
        case Op::OpIgnoreIntersectionNV:
            builder_.emit({.code = Code::IgnoreHit});
            return true;
        case Op::OpTerminateRayKHR:
        case Op::OpTerminateRayNV:
            builder_.emit({.code = Code::Terminate});
            return true;
        default:
            return false;
        }
    }

    const Snapshot& snapshot_;
    Builder builder_;
    SpirvModule module_;
    std::unordered_map<Id, Operand> incoming_;
    Id function_ = 0;
    Index block_ = kNone;
};

} // namespace

Executable lowerSpirv(const Snapshot& snapshot, std::string_view entry) try {
    Executable executable;
    Lowering(snapshot, entry, executable).run();
    return executable;
} catch (const Unsupported& lack) {
    return {.whyNot = lack.what()};
} catch (const FormatError&) {
    return {.whyNot = "a damaged module"};
}

} // namespace passlens::stepper
