#include "core/formats/llvm/executable/signatures.h"

#include "core/exec/input_names.h"
#include "core/exec/scene.h"
#include "core/formats/dxil/tuples.h"

namespace passlens::stepper {
namespace {

using dxil::nodeAt;
using dxil::numberAt;

struct SystemValue {
    std::string_view operation;
    std::string_view semantic;
    std::uint32_t columns = 1;
    Numeric type = kUint;
    Index rayField = kNone;
};

constexpr auto kSystemValues = std::to_array<SystemValue>({
    {"ThreadId", semantic::kDispatchId, 3},
    {"GroupId", semantic::kGroupId, 3},
    {"ThreadIdInGroup", semantic::kLocalId, 3},
    {"FlattenedThreadIdInGroup", semantic::kLocalIndex},
    {"SampleIndex", "SV_SAMPLEINDEX"},
    {"Coverage", "SV_COVERAGE"},
    {"InnerCoverage", "SV_INNERCOVERAGE"},
    {"PrimitiveID", "SV_PRIMITIVEID"},
    {"ViewID", "SV_VIEWID"},
    {"GSInstanceID", "SV_GSINSTANCEID"},
    {"OutputControlPointID", semantic::kControlPoint},
    {"DomainLocation", "SV_DOMAINLOCATION", 3, kFloat},
    {"StartVertexLocation", "SV_STARTVERTEXLOCATION", 1, kInt},
    {"StartInstanceLocation", "SV_STARTINSTANCELOCATION"},
    {"DispatchRaysIndex", semantic::kLaunchId, 3},
    {"DispatchRaysDimensions", semantic::kLaunchSize, 3},
    {"PrimitiveIndex", "SV_PRIMITIVEID", 1, kUint, ray::PrimitiveIndex},
    {"GeometryIndex", "", 1, kUint, ray::GeometryIndex},
    {"InstanceIndex", "", 1, kUint, ray::InstanceIndex},
    {"InstanceID", "", 1, kUint, ray::InstanceId},
    {"HitKind", "", 1, kUint, ray::HitKind},
    {"RayFlags", "", 1, kUint, ray::Flags},
    {"RayTMin", "", 1, kFloat, ray::TMin},
    {"RayTCurrent", "", 1, kFloat, ray::T},
    {"WorldRayOrigin", "", 3, kFloat, ray::WorldOrigin},
    {"WorldRayDirection", "", 3, kFloat, ray::WorldDirection},
    {"ObjectRayOrigin", "", 3, kFloat, ray::ObjectOrigin},
    {"ObjectRayDirection", "", 3, kFloat, ray::ObjectDirection},
    {"ObjectToWorld", "", 3, kFloat, ray::ObjectToWorld},
    {"WorldToObject", "", 3, kFloat, ray::WorldToObject},
});

std::optional<SignatureElement> systemValueWith(std::string_view SystemValue::* key, std::string_view wanted) {
    for (const SystemValue& each : kSystemValues) {
        if (each.*key != wanted || wanted.empty())
            continue;
        const bool isMatrix = each.rayField >= ray::ObjectToWorld;
        return SignatureElement{
            .semantic = std::string(each.semantic),
            .type = each.type,
            .rows = isMatrix ? 4U : 1U,
            .columns = each.columns,
            .name = each.semantic.starts_with("SV_") ? "" : concat(each.operation, isMatrix ? "4x3" : ""),
            .rayField = each.rayField};
    }
    return std::nullopt;
}

/// Integers of one width differ only in how they are shown.
Term converted(const Term& value, Numeric type) {
    const bool areIntegers = value.type.kind != Numeric::Kind::Float && type.kind != Numeric::Kind::Float;
    if (areIntegers && type.bits == value.type.bits)
        return value.as(type.kind);
    if (type == kBool)
        return ~value.equals(value.like(0));
    return (areIntegers && type.kind == Numeric::Kind::Signed && value.type != kBool ? value.asSigned() : value)
        .to(type);
}

} // namespace

Term StoredScalar::load(Numeric wanted) const {
    return converted(address.builder->load(address, type), wanted);
}

void StoredScalar::store(const Term& value) const {
    address.builder->store(address, converted(value, type));
}

std::optional<SignatureElement> systemValueOf(std::string_view semantic) {
    return systemValueWith(&SystemValue::semantic, semantic);
}

std::optional<SignatureElement> systemValueReadBy(std::string_view operation) {
    return systemValueWith(&SystemValue::operation, operation);
}

/// An element is (id, semantic, type, kind, indexes, interpolation, rows, columns, ...).
SignatureElement Signatures::element(Kind kind, std::uint64_t id, Numeric type) const {
    const llvm::MDNode* row = nodeAt(nodeAt(entry_.signatures, static_cast<std::uint64_t>(kind)), id);
    if (row == nullptr)
        throw Unsupported("an input or output that no signature lists");
    const std::string semantic = canonicalSemantic(concat(dxil::stringAt(row, 1), numberAt(nodeAt(row, 4), 0)));
    if (const std::optional<SignatureElement> own = kind == Kind::Input ? systemValueOf(semantic) : std::nullopt)
        return *own;
    const std::array vertices{entry_.inputVertices, entry_.outputVertices, entry_.outputPrimitives};
    return {kind == Kind::Output || (kind != Kind::Input && entry_.kind != ShaderKind::Domain),
            semantic,
            {isSignedComponent(numberAt(row, 2)) ? Numeric::Kind::Signed : type.kind, type.bits},
            static_cast<std::uint32_t>(numberAt(row, 6)),
            static_cast<std::uint32_t>(numberAt(row, 7)),
            vertices.at(static_cast<std::size_t>(kind)),
            numberAt(row, 5) == kConstantInterpolation};
}

Term Signatures::controlPoint() {
    return scalarOf({.semantic = std::string(semantic::kControlPoint)}, {}, {}).load(kUint);
}

StoredScalar Signatures::scalarOf(const SignatureElement& element, const Term& row, const Term& column,
                                  const Term& vertex) {
    if (!objects_.contains(element)) {
        const bool isBool = element.semantic == "SV_ISFRONTFACE" || element.semantic == "SV_CULLPRIMITIVE";
        Index shape = builder_.scalarShape(isBool ? kBool : element.type);
        shape = element.columns > 1 ? builder_.sequenceShape(Shape::Kind::Vector, shape, element.columns) : shape;
        shape = element.rows > 1 ? builder_.sequenceShape(Shape::Kind::Array, shape, element.rows) : shape;
        shape = element.vertices > 0 ? builder_.sequenceShape(Shape::Kind::Array, shape, element.vertices) : shape;
        const Term address = builder_.addObject({.kind = element.isOutput ? Object::Kind::Output : Object::Kind::Input,
                                                 .name = element.name.empty() ? element.semantic : element.name,
                                                 .semantic = element.semantic,
                                                 .shape = shape,
                                                 .hasDefault = element.semantic.starts_with("SV_START"),
                                                 .isFlat = element.isFlat,
                                                 .rayField = element.rayField});
        objects_[element] = {address, builder_.shape(shape).numeric};
    }
    auto [address, type] = objects_[element];
    const std::uint64_t rowBytes = std::uint64_t{element.columns} * type.bytes();
    if (element.vertices > 0)
        address = builder_.offset(address, vertex, rowBytes * element.rows, element.vertices);
    if (element.rows > 1)
        address = builder_.offset(address, row, rowBytes, element.rows);
    return {element.columns > 1 ? builder_.offset(address, column, type.bytes(), element.columns) : address, type};
}

} // namespace passlens::stepper
