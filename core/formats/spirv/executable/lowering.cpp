// Control flow, calls, memory and records. The other instructions are in the files beside this one.
#include "core/formats/spirv/executable/lowering.h"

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
        return std::nullopt;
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
        case Op::OpFunction:
        case Op::OpSelectionMerge:
        case Op::OpLoopMerge:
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
        case Op::OpAccessChain:
        case Op::OpInBoundsAccessChain:
            return chain(instruction);
        case Op::OpCopyObject:
            if (const Index pointee = module_.value(instruction[0]).pointee; pointee != kNone)
                return module_.defineAddress(instruction, module_.scalar(instruction[0]), pointee);
            return module_.define(instruction, module_.terms(instruction[0]));
        case Op::OpLoad:
            return module_.define(instruction, builder_.termsOf(load(instruction[0])));
        case Op::OpStore:
            builder_.store(module_.scalar(instruction[0]), module_.value(instruction[1]),
                           module_.value(instruction[0]).pointee);
            return {};
        case Op::OpCopyMemory:
            builder_.store(module_.scalar(instruction[0]), load(instruction[1]), module_.value(instruction[0]).pointee);
            return {};
        case Op::OpArrayLength: {
            const ShapeMember field = builder_.shape(module_.value(instruction[0]).pointee).fields.at(instruction[1]);
            const Term start = builder_.offset(module_.scalar(instruction[0]), field.offset);
            return module_.define(instruction, Terms{builder_.compute({.code = Code::Length,
                                                                       .type = kUint,
                                                                       .a = start.place,
                                                                       .detail = builder_.shape(field.shape).stride})});
        }
        default:
            return leaves(instruction) ? Operand{} : compute(instruction);
        }
    }

    Operand load(Id pointer) { return builder_.load(module_.scalar(pointer), module_.value(pointer).pointee); }

    Operand compute(const SpirvInstruction& instruction) {
        const std::string_view set = module_.setOf(instruction);
        if (module_.isDebug(instruction))
            return operandOfRecord(instruction);
        if (set == "GLSL.std.450")
            return module_.define(instruction, lowerGlsl(module_, instruction));
        if (set.starts_with("NonSemantic."))
            return {};
        for (const auto lower : {lowerComposite, lowerArithmetic, lowerImage, lowerParallel})
            if (const std::optional<Terms> terms = lower(module_, instruction))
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

    Operand chain(const SpirvInstruction& instruction) {
        Term address = module_.scalar(instruction[0]);
        Index pointee = module_.value(instruction[0]).pointee;
        for (const Id index : instruction.operands.subspan(1)) {
            const Shape whole = builder_.shape(pointee);
            if (whole.kind == Shape::Kind::Struct) {
                const ShapeMember& field = whole.fields.at(module_.constantOf(index));
                address = builder_.offset(address, field.offset);
                pointee = field.shape;
                continue;
            }
            pointee = whole.element;
            if (whole.kind == Shape::Kind::Bindings)
                address = builder_.binding(
                    address, module_.scalar(index), whole.length,
                    builder_.shape(pointee).kind == Shape::Kind::Bindings ? builder_.shape(pointee).length : 1);
            else
                address = builder_.offset(address, module_.scalar(index), whole.stride,
                                          whole.length == kOpenLength ? INT32_MAX : whole.length);
        }
        return module_.defineAddress(instruction, address, pointee);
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
        case Op::OpDemoteToHelperInvocation:
            builder_.emit({.code = Code::DiscardIf, .a = builder_.constant(kBool, 1).place});
            return true;
        default:
            return false;
        }
    }

    const Snapshot& snapshot_;
    Builder builder_;
    SpirvModule module_;
    std::unordered_map<Id, Operand> incoming_;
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
