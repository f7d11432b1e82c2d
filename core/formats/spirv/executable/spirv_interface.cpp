// Types with their layouts, and variables with the names that the source gave them.
#include "core/exec/input_names.h"
#include "core/exec/invocation_ids.h"
#include "core/formats/spirv/executable/spirv_module.h"
#include "core/model/snapshot.h"

namespace passlens::stepper {
namespace {

using spv::Decoration;
using Kind = Shape::Kind;

std::string semanticOf(spv::BuiltIn builtIn) {
    using enum spv::BuiltIn;
    static const std::map<spv::BuiltIn, std::string> kSemantics{{Position, "POSITION"},
                                                                {FragCoord, "POSITION"},
                                                                {FragDepth, "DEPTH"},
                                                                {FrontFacing, "ISFRONTFACE"},
                                                                {VertexIndex, "VERTEXID"},
                                                                {InstanceIndex, "INSTANCEID"},
                                                                {PrimitiveId, "PRIMITIVEID"},
                                                                {SampleId, "SAMPLEINDEX"},
                                                                {ViewIndex, "VIEWID"},
                                                                {Layer, "RENDERTARGETARRAYINDEX"},
                                                                {ViewportIndex, "VIEWPORTARRAYINDEX"},
                                                                {GlobalInvocationId, "DISPATCHTHREADID"},
                                                                {WorkgroupId, "GROUPID"},
                                                                {LocalInvocationId, "GROUPTHREADID"},
                                                                {LocalInvocationIndex, "GROUPINDEX"}};
    if (builtIn == NumWorkgroups)
        return std::string(kNumWorkgroups);
    return kSemantics.contains(builtIn) ? "SV_" + kSemantics.at(builtIn) : "";
}

/// What an invocation that is alone sees.
std::optional<std::uint64_t> fixedValueOf(spv::BuiltIn builtIn) {
    using enum spv::BuiltIn;
    if (builtIn == SubgroupSize || builtIn == NumSubgroups)
        return 1;
    const bool isZero = builtIn == SubgroupLocalInvocationId || builtIn == SubgroupId || builtIn == HelperInvocation ||
                        builtIn == BaseVertex || builtIn == BaseInstance;
    return isZero ? std::optional(0) : std::nullopt;
}

Object::Kind kindOf(spv::StorageClass storage) {
    using enum spv::StorageClass;
    switch (storage) {
    case Function:
    case Private:
        return Object::Kind::Local;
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
    case Op::OpTypeImage:
    case Op::OpTypeSampler:
    case Op::OpTypeSampledImage:
    case Op::OpTypeAccelerationStructureKHR:
    case Op::OpTypeRayQueryKHR:
        return builder.scalarShape(kAddress);
    default:
        throw Unsupported(concat("types of opcode ", static_cast<unsigned>(type.code)));
    }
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

Object SpirvModule::objectFor(const SpirvInstruction& variable) {
    const auto storage = static_cast<spv::StorageClass>(variable[0]);
    const Id type = definition(variable.type)[1];
    Object object{kindOf(storage), nameOf(variable.result)};
    const bool isResource = storage == spv::StorageClass::Uniform || storage == spv::StorageClass::StorageBuffer ||
                            object.kind == Object::Kind::Image;
    object.shape = isResource ? shapeOfResource(type) : shapeOf(type);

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
        const auto builtIn = static_cast<spv::BuiltIn>(*number);
        object.semantic = semanticOf(builtIn);
        object.hasDefault = fixedValueOf(builtIn).has_value();
        object.defaultBits = fixedValueOf(builtIn).value_or(0);
        if (object.name.empty())
            object.name = object.semantic.empty() ? concat("builtin", *number) : object.semantic;
    }
    object.isAnonymous = object.name.empty() || nameOf(type) == "type." + object.name;
    if (object.name.empty())
        object.name = nameOf(type);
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
