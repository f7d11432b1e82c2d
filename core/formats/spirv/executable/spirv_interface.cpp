// Types with their layouts, and variables with the names that the source gave them.
#include "core/exec/input_names.h"
#include "core/formats/spirv/executable/built_ins.h"
#include "core/formats/spirv/executable/spirv_module.h"
#include "core/model/snapshot.h"

namespace passlens::stepper {
namespace {

using spv::Decoration;
using Kind = Shape::Kind;

bool isArray(const SpirvInstruction& type) {
    return type.code == Op::OpTypeArray || type.code == Op::OpTypeRuntimeArray;
}

} // namespace

Index SpirvModule::shapeOf(Id type) {
    return shapeOf(type, {}, 0);
}

Index SpirvModule::shapeOf(Id type, MatrixLayout layout, int depth) {
    if (depth > kDeepestNesting)
        throw Unsupported("a type that contains itself");
    const auto known = shapes_.find({type, layout});
    return known != shapes_.end() ? known->second
                                  : shapes_[{type, layout}] = buildShape(definition(type), layout, depth + 1);
}

Index SpirvModule::buildShape(const SpirvInstruction& type, MatrixLayout layout, int depth) {
    const auto number = [&](Numeric::Kind kind) {
        return builder.scalarShape({kind, static_cast<std::uint8_t>(std::min(type[0], 255U))});
    };
    switch (type.code) {
    case Op::OpTypeBool:
        return builder.scalarShape(kBool);
    case Op::OpTypeInt:
        return number(type[1] == 0 ? Numeric::Kind::Unsigned : Numeric::Kind::Signed);
    case Op::OpTypeFloat:
        if (type.operands.size() > 1)
            throw Unsupported("floats that are not IEEE 754's");
        return number(Numeric::Kind::Float);
    case Op::OpTypeVector:
        return builder.sequenceShape(Kind::Vector, shapeOf(type[0], {}, depth), type[1],
                                     layout.isRowMajor ? layout.stride : 0);
    case Op::OpTypeMatrix: {
        const Index column = shapeOf(type[0], layout, depth);
        return builder.sequenceShape(Kind::Array, column, type[1],
                                     layout.isRowMajor ? builder.shape(column).numeric.bytes() : layout.stride);
    }
    case Op::OpTypeArray:
    case Op::OpTypeRuntimeArray:
        return builder.sequenceShape(Kind::Array, shapeOf(type[0], layout, depth),
                                     type.code == Op::OpTypeArray ? constantOf(type[1]) : kOpenLength,
                                     decoration(type.result, Decoration::ArrayStride).value_or(0));
    case Op::OpTypeStruct:
        return buildStruct(type, depth);
    case Op::OpTypePointer:
        return shapeOfPointer(type, depth);
    case Op::OpTypeImage:
    case Op::OpTypeSampler:
    case Op::OpTypeSampledImage:
    case Op::OpTypeAccelerationStructureKHR:
    case Op::OpTypeRayQueryKHR:
        return builder.scalarShape(kAddress);
    default:
        break;
    }
    if (type.code == newer::kTypeUntypedPointer || type.code == newer::kTypeBuffer)
        return builder.scalarShape(kAddress);
    if (type.code != newer::kTypeCooperativeMatrix)
        throw Unsupported(concat("types of opcode ", static_cast<unsigned>(type.code)));
    // Every lane holds the whole of it, by rows.
    return *cooperativeMatrices_
                .insert(builder.sequenceShape(Kind::Array, shapeOf(type[0], {}, depth),
                                              truncated(constantOf(type[2]), 32) * truncated(constantOf(type[3]), 32)))
                .first;
}

/// A struct may hold the address of another like it, so the pointer is known before what it points to.
Index SpirvModule::shapeOfPointer(const SpirvInstruction& type, int depth) {
    const Index plain = builder.scalarShape(kAddress);
    if (static_cast<spv::StorageClass>(type[0]) != spv::StorageClass::PhysicalStorageBuffer)
        return plain;
    const Index pointer = shapes_[{type.result, {}}] = append(builder.out.shapes, Shape(builder.shape(plain)));
    const Index pointee = shapeOf(type[1], {}, depth);
    builder.out.shapes[pointer].pointee = pointee;
    return pointer;
}

Index SpirvModule::buildStruct(const SpirvInstruction& type, int depth) {
    std::vector<ShapeMember> fields;
    std::uint64_t end = 0;
    for (std::uint32_t member = 0; member < type.operands.size(); ++member) {
        const std::optional<std::uint32_t> stride = decoration(type.result, Decoration::MatrixStride, member);
        const Index shape = shapeOf(
            type[member], {stride.value_or(0), stride && decoration(type.result, Decoration::RowMajor, member)}, depth);
        std::string name = nameOf(type.result, member);
        // A structured buffer's elements are the buffer's own.
        if (name.starts_with('@'))
            name = name == "@count" ? "counter" : "";
        else if (name == "__member0") // As Slang calls them.
            name.clear();
        else if (name.empty() && type.operands.size() > 1)
            name = concat("member", member);
        if (!std::in_range<std::int32_t>(end))
            throw Unsupported("a struct of this size");
        fields.push_back({name, decoration(type.result, Decoration::Offset, member).value_or(end), shape});
        end = fields.back().offset + builder.shape(shape).bytes;
    }
    return builder.structShape(std::move(fields));
}

Index SpirvModule::shapeOfResource(Id type) {
    shapeOf(type); // This refuses a cycle.
    const SpirvInstruction& array = definition(type);
    return isArray(array) ? builder.sequenceShape(Kind::Bindings, shapeOfResource(array[0]),
                                                  array.code == Op::OpTypeArray ? constantOf(array[1]) : kOpenLength)
                          : shapeOf(type);
}

Object::Kind SpirvModule::kindOf(const SpirvInstruction& variable, spv::StorageClass storage) const {
    using enum spv::StorageClass;
    const ShaderStage stage = builder.out.stage;
    const auto ifOfEntry = [&](Object::Kind kind) {
        return variableUsedBy(entryFunction_, storage) == variable.result ? kind : Object::Kind::Local;
    };
    switch (storage) {
    case Function:
    case Private:
    case RayPayloadKHR:
    case CallableDataKHR:
        return Object::Kind::Local;
    case IncomingRayPayloadKHR:
    case IncomingCallableDataKHR:
        return ifOfEntry(Object::Kind::Payload);
    case HitAttributeKHR:
        return ifOfEntry(stage == ShaderStage::Intersection ? Object::Kind::Output : Object::Kind::Input);
    case TaskPayloadWorkgroupEXT:
        return stage == ShaderStage::Task ? Object::Kind::Output : Object::Kind::Input;
    case Workgroup:
        return Object::Kind::Shared;
    case Input:
        return Object::Kind::Input;
    case Output:
        return Object::Kind::Output;
    case UniformConstant:
        return Object::Kind::Image;
    default:
        return Object::Kind::Buffer;
    }
}

Term SpirvModule::addressOf(spv::BuiltIn builtIn, Index shape) {
    if (!builtIns_.contains(builtIn)) {
        Object object{.kind = Object::Kind::Input, .shape = shape};
        describeBuiltIn(object, builtIn, isHlsl_);
        builtIns_[builtIn] = builder.addObject(std::move(object));
    }
    return builtIns_[builtIn];
}

Term SpirvModule::buffersIn(Id heap, Index shape) {
    if (!heapBuffers_.contains({heap, shape}))
        heapBuffers_[{heap, shape}] =
            builder.addObject({Object::Kind::Buffer,
                               builder.out.objects.at(Address::of(constantOf(heap)).object).name,
                               {},
                               builder.sequenceShape(Kind::Bindings, shape, kOpenLength)});
    return heapBuffers_[{heap, shape}];
}

std::string SpirvModule::slotOf(Id variable, spv::StorageClass storage) const {
    if (const std::optional<std::uint32_t> binding = decoration(variable, Decoration::Binding))
        return concat("set", decoration(variable, Decoration::DescriptorSet).value_or(0), "_binding", *binding);
    if (const std::optional<std::uint32_t> location = decoration(variable, Decoration::Location))
        return concat("location", *location);
    return storage == spv::StorageClass::PushConstant ? "push" : "";
}

Object SpirvModule::objectFor(const SpirvInstruction& variable) {
    const auto storage = static_cast<spv::StorageClass>(variable[0]);
    const bool isHeap = variable.code != Op::OpVariable && variable.operands.size() == 1;
    Id type = isHeap ? variable.type : 0;
    if (!isHeap)
        type = variable.code == Op::OpVariable ? definition(variable.type)[1] : variable[1];
    Object object{kindOf(variable, storage), nameOf(variable.result)};
    const bool isResource = storage == spv::StorageClass::Uniform || storage == spv::StorageClass::StorageBuffer ||
                            object.kind == Object::Kind::Image;
    if (isHeap)
        object.shape = builder.sequenceShape(Kind::Bindings, builder.scalarShape(kAddress), kOpenLength);
    else
        object.shape = isResource ? shapeOfResource(type) : shapeOf(type);
    object.isFlat =
        decoration(variable.result, Decoration::Flat) || decoration(variable.result, Decoration::PerVertexKHR);
    const Id element = !isHeap && isArray(definition(type)) ? definition(type)[0] : type;
    object.isAccelerationStructure = isHeap || definition(element).code == Op::OpTypeAccelerationStructureKHR;

    const auto consume = [&object](std::string_view prefix) {
        const bool has = object.name.starts_with(prefix);
        object.name.erase(0, has ? prefix.size() : 0);
        return has;
    };
    if (consume("in.var.") || consume("out.var."))
        object.semantic = canonicalSemantic(object.name);
    else if (consume("@entryPointOutput"))
        object.name.insert(0, "return");
    consume("counter.var.");
    object.name = object.name.substr(0, object.name.find('@'));
    if (const std::optional<std::uint32_t> number = decoration(variable.result, Decoration::BuiltIn)) {
        const bool isControlPoint = static_cast<spv::BuiltIn>(*number) == spv::BuiltIn::InvocationId &&
                                    builder.out.stage == ShaderStage::TessellationControl;
        const bool isNamed = !object.name.empty();
        describeBuiltIn(object, static_cast<spv::BuiltIn>(*number), isHlsl_);
        object.semantic = isControlPoint ? semantic::kControlPoint : object.semantic;
        object.name = isControlPoint && isHlsl_ && !isNamed ? object.semantic : object.name;
    }
    object.isAnonymous = object.name.empty() || nameOf(type) == "type." + object.name;
    if (object.name.empty())
        object.name = nameOf(type);
    if (definition(element).code != Op::OpTypeSampler)
        object.slot = slotOf(variable.result, storage);
    // A module without names still has bindings and locations.
    if (object.name.empty() && object.kind != Object::Kind::Local) {
        const std::optional<std::uint32_t> location = decoration(variable.result, Decoration::Location);
        object.name = location ? concat("location", *location)
                               : concat("set", decoration(variable.result, Decoration::DescriptorSet).value_or(0),
                                        "_binding", decoration(variable.result, Decoration::Binding).value_or(0));
        object.isAnonymous = false;
    }
    return object;
}

} // namespace passlens::stepper
