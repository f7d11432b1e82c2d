// Loads, stores and pointers: logical, physical and untyped, and those into a descriptor heap.
#include "core/exec/cooperation.h"
#include "core/exec/formulas.h"
#include "core/exec/shapes.h"
#include "core/formats/spirv/executable/spirv_module.h"

namespace passlens::stepper {
namespace {

constexpr Numeric kUint64{Numeric::Kind::Unsigned, 64};

const SpirvInstruction& typeOf(SpirvModule& module, Id value) {
    return module.definition(module.definition(value).type);
}

/// An untyped pointer keeps the layout that it leads into only for a value that fits it.
Index layoutAt(SpirvModule& module, Id pointer, Index value) {
    const Index pointee = module.value(pointer).pointee;
    if (typeOf(module, pointer).code == Op::OpTypePointer || value == kNone)
        return pointee;
    const Shapes& shapes = module.builder.out.shapes;
    return pointee != kNone && shapes[pointee].scalars == shapes[value].scalars &&
                   shapes[pointee].numeric.bits == shapes[value].numeric.bits
               ? pointee
               : value;
}

Operand load(SpirvModule& module, Id pointer, Index value) {
    return module.builder.load(addressForAccess(module, pointer), layoutAt(module, pointer, value));
}

void store(SpirvModule& module, Id pointer, const Operand& value) {
    module.builder.store(addressForAccess(module, pointer), value, layoutAt(module, pointer, value.shape));
}

/// The untyped ones have the type that they index as their first operand.
Operand chain(SpirvModule& module, const SpirvInstruction& instruction) {
    Builder& builder = module.builder;
    const bool isUntyped = instruction.name.starts_with("OpUntyped");
    std::size_t at = isUntyped ? 1 : 0;
    const Id base = instruction[at++];
    Term address = module.scalar(base);
    Index pointee = module.value(base).pointee;
    if (isUntyped) {
        const Index wanted = module.shapeOf(instruction[0]);
        const bool isOfResources = pointee != kNone && builder.shape(pointee).kind == Shape::Kind::Bindings;
        if (isOfResources && builder.shape(wanted).kind != Shape::Kind::Array)
            throw Unsupported("a descriptor heap that is not used as an array");
        pointee = isOfResources ? pointee : wanted;
    }
    if (contains(instruction.name, "PtrAccessChain"))
        address = builder.offset(address, module.scalar(instruction[at++]),
                                 module.decoration(module.definition(base).type, spv::Decoration::ArrayStride)
                                     .value_or(builder.shape(pointee).bytes));
    for (const Id index : instruction.operands.subspan(at)) {
        const Shape whole = builder.shape(pointee);
        if (whole.kind == Shape::Kind::Struct) {
            const ShapeMember& field = whole.fields.at(module.constantOf(index));
            address = builder.offset(address, field.offset);
            pointee = field.shape;
            continue;
        }
        if (module.isCooperativeMatrix(pointee))
            address = unmodelled(address, Unmodelled::MatrixDistribution);
        pointee = whole.element;
        if (whole.kind == Shape::Kind::Bindings)
            address = builder.binding(
                address, module.scalar(index), whole.length,
                builder.shape(pointee).kind == Shape::Kind::Bindings ? builder.shape(pointee).length : 1);
        else
            address = builder.offset(address, module.scalar(index), whole.stride,
                                     whole.length == kOpenLength ? INT32_MAX : whole.length);
    }
    return module.defineAddress(instruction, address, pointee);
}

/// A descriptor has no type, so the buffer has that of the pointer, or else that of its first use.
Operand bufferPointer(SpirvModule& module, const SpirvInstruction& instruction) {
    Index shape = module.value(instruction.result).pointee;
    for (const SpirvInstruction& user : module.instructions())
        if (shape == kNone && user.name.starts_with("OpUntyped") && user.operands.size() > 1 &&
            user[1] == instruction.result)
            shape = module.shapeOf(user[0]);
    const SpirvInstruction& element = module.definition(instruction[0]);
    if (shape == kNone || element.name != "OpUntypedAccessChainKHR" || element.operands.size() != 3)
        throw Unsupported("a buffer that is taken from the heap in this way");
    return module.defineAddress(
        instruction, module.builder.binding(module.buffersIn(element[1], shape), module.scalar(element[2]), 0), shape);
}

Term arrayLength(SpirvModule& module, Id pointer, Index structure, std::uint32_t member) {
    Builder& builder = module.builder;
    const ShapeMember field = builder.shape(structure).fields.at(member);
    return builder.compute({.code = Code::Length,
                            .type = kUint,
                            .a = builder.offset(module.scalar(pointer), field.offset).place,
                            .detail = builder.shape(field.shape).stride});
}

} // namespace

Term addressForAccess(SpirvModule& module, Id pointer) {
    const Term address = module.scalar(pointer);
    return static_cast<spv::StorageClass>(typeOf(module, pointer)[0]) == spv::StorageClass::PhysicalStorageBuffer
               ? address | module.builder.constant(kAddress, Address::kDeviceBit)
               : address;
}

std::optional<Operand> lowerMemory(SpirvModule& module, const SpirvInstruction& instruction) {
    Builder& builder = module.builder;
    const auto defineAs = [&](const Term& term) { return module.define(instruction, {&term, 1}); };
    if (contains(instruction.name, "AccessChain") && !contains(instruction.name, "Raw"))
        return chain(module, instruction);
    if (instruction.name == "OpBufferPointerEXT")
        return bufferPointer(module, instruction);
    if (instruction.name == "OpUntypedArrayLengthKHR")
        return defineAs(arrayLength(module, instruction[1], module.shapeOf(instruction[0]), instruction[2]));
    switch (instruction.code) {
    case Op::OpCopyObject:
        if (const Index pointee = module.value(instruction[0]).pointee; pointee != kNone)
            return module.defineAddress(instruction, module.scalar(instruction[0]), pointee);
        return module.define(instruction, module.terms(instruction[0]));
    case Op::OpLoad:
        if (module.decoration(instruction[0], spv::Decoration::BuiltIn) ==
            static_cast<std::uint32_t>(spv::BuiltIn::HelperInvocation))
            return defineAs(isHelperLane(builder));
        return module.define(instruction,
                             builder.termsOf(load(module, instruction[0], module.shapeOf(instruction.type))));
    case Op::OpStore:
        store(module, instruction[0], module.value(instruction[1]));
        return Operand{};
    case Op::OpCopyMemory:
        store(module, instruction[0], load(module, instruction[1], module.value(instruction[0]).pointee));
        return Operand{};
    case Op::OpCopyMemorySized:
        builder.emit({.code = Code::CopyBytes,
                      .a = addressForAccess(module, instruction[0]).place,
                      .b = addressForAccess(module, instruction[1]).place,
                      .c = module.scalar(instruction[2]).place});
        return Operand{};
    case Op::OpArrayLength:
        return defineAs(arrayLength(module, instruction[0], module.value(instruction[0]).pointee, instruction[1]));
    case Op::OpConvertUToPtr:
        return defineAs(module.scalar(instruction[0]).asUnsigned().to(kUint64));
    case Op::OpConvertPtrToU:
        return defineAs(module.scalar(instruction[0]).asUnsigned().to(module.numericOf(instruction.type)));
    case Op::OpPtrEqual:
    case Op::OpPtrNotEqual: {
        const Term isSame = module.scalar(instruction[0]).equals(module.scalar(instruction[1]));
        return defineAs(instruction.code == Op::OpPtrEqual ? isSame : ~isSame);
    }
    default:
        return std::nullopt;
    }
}

} // namespace passlens::stepper
