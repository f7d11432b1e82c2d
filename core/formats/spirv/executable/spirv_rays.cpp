// Ray queries, and the instructions of a ray-tracing pipeline.
#include "core/exec/ray_operations.h"
#include "core/formats/spirv/executable/spirv_module.h"

namespace passlens::stepper {
namespace {

/// By what follows "OpRayQueryGet".
const std::map<std::string_view, ray::Field> kFields{
    {"RayTMinKHR", ray::TMin},
    {"RayFlagsKHR", ray::Flags},
    {"WorldRayOriginKHR", ray::WorldOrigin},
    {"WorldRayDirectionKHR", ray::WorldDirection},
    {"IntersectionTypeKHR", ray::Primitive},
    {"IntersectionTKHR", ray::T},
    {"IntersectionInstanceCustomIndexKHR", ray::InstanceId},
    {"IntersectionInstanceIdKHR", ray::InstanceIndex},
    {"IntersectionInstanceShaderBindingTableRecordOffsetKHR", ray::HitGroupOffset},
    {"IntersectionGeometryIndexKHR", ray::GeometryIndex},
    {"IntersectionPrimitiveIndexKHR", ray::PrimitiveIndex},
    {"IntersectionBarycentricsKHR", ray::Barycentrics},
    {"IntersectionFrontFaceKHR", ray::IsFrontFace},
    {"IntersectionCandidateAABBOpaqueKHR", ray::IsOpaque},
    {"IntersectionObjectRayOriginKHR", ray::ObjectOrigin},
    {"IntersectionObjectRayDirectionKHR", ray::ObjectDirection},
    {"IntersectionObjectToWorldKHR", ray::ObjectToWorld},
    {"IntersectionWorldToObjectKHR", ray::WorldToObject},
    {"IntersectionTriangleVertexPositionsKHR", ray::Vertices}};

/// Its scene, flags and mask are the operands from `scene`, and its origin and the rest those from `origin`.
Ray rayOf(SpirvModule& module, const SpirvInstruction& instruction, std::size_t scene, std::size_t origin) {
    return {module.scalar(instruction[scene]),      module.scalar(instruction[scene + 1]),
            module.scalar(instruction[scene + 2]),  module.terms(instruction[origin]),
            module.scalar(instruction[origin + 1]), module.terms(instruction[origin + 2]),
            module.scalar(instruction[origin + 3])};
}

/// NVIDIA's older instructions name a payload by its location.
RayArgument argumentOf(SpirvModule& module, Id pointer, spv::StorageClass storage) {
    if (module.value(pointer).pointee == kNone) {
        const std::uint64_t location = module.constantOf(pointer);
        const auto variable = std::ranges::find_if(module.instructions(), [&](const SpirvInstruction& each) {
            return each.code == Op::OpVariable && static_cast<spv::StorageClass>(each[0]) == storage &&
                   module.decoration(each.result, spv::Decoration::Location) == location;
        });
        if (variable == module.instructions().end())
            throw Unsupported("a payload that the module does not declare");
        pointer = variable->result;
    }
    return {module.scalar(pointer), module.value(pointer).pointee};
}

Terms readQuery(SpirvModule& module, const SpirvInstruction& instruction, ray::Field field) {
    const bool isOfRay = field < ray::T;
    const Term isCommitted = instruction.operands.size() > 1 ? module.scalar(instruction[1])
                                                             : module.builder.constant(kUint, isOfRay ? 1 : 0);
    Terms terms = module.terms(instruction.result);
    for (std::size_t at = 0; at < terms.size(); ++at)
        terms[at] = fieldOfQuery(module.scalar(instruction[0]), isCommitted, field + at, terms[at].type);
    if (field == ray::Primitive)
        terms.at(0) = isCommitted.to(kBool).choose(terms[0], terms[0] - terms[0].like(1));
    return terms;
}

Term lowerReport(SpirvModule& module, const SpirvInstruction& instruction, Id function) {
    Builder& builder = module.builder;
    const auto systemValue = [&](spv::BuiltIn builtIn) {
        return builder.load(module.addressOf(builtIn, builder.scalarShape(kFloat)), kFloat);
    };
    Id attributes = module.variableUsedBy(function, spv::StorageClass::HitAttributeKHR);
    // GLSL may write them in another function than the one that reports.
    for (const SpirvInstruction& entry : module.instructions())
        if (attributes == 0 && entry.code == Op::OpEntryPoint && builder.out.rayShaders.size() == 1)
            attributes = module.variableUsedBy(entry[1], spv::StorageClass::HitAttributeKHR);
    return reportHit(module.scalar(instruction[0]), module.scalar(instruction[1]),
                     attributes == 0 ? RayArgument{}
                                     : RayArgument{module.scalar(attributes), module.value(attributes).pointee},
                     systemValue(spv::BuiltIn::RayTminKHR), systemValue(spv::BuiltIn::RayTmaxKHR));
}

} // namespace

std::optional<Terms> lowerRay(SpirvModule& module, const SpirvInstruction& instruction, Id function) {
    constexpr std::string_view kGet = "OpRayQueryGet";
    Builder& builder = module.builder;
    if (instruction.name.starts_with(kGet))
        if (const auto field = kFields.find(instruction.name.substr(kGet.size())); field != kFields.end())
            return readQuery(module, instruction, field->second);
    switch (instruction.code) {
    case Op::OpRayQueryInitializeKHR:
        beginQuery(module.scalar(instruction[0]), rayOf(module, instruction, 1, 4),
                   std::ranges::count(module.instructions(), Op::OpRayQueryGenerateIntersectionKHR,
                                      &SpirvInstruction::code) > 0);
        return Terms{};
    case Op::OpRayQueryProceedKHR:
        return Terms{proceed(module.scalar(instruction[0]))};
    case Op::OpRayQueryConfirmIntersectionKHR:
        commitHit(module.scalar(instruction[0]));
        return Terms{};
    case Op::OpRayQueryGenerateIntersectionKHR:
        commitHit(module.scalar(instruction[0]), module.scalar(instruction[1]));
        return Terms{};
    case Op::OpRayQueryTerminateKHR:
        endQuery(module.scalar(instruction[0]));
        return Terms{};
    case Op::OpTraceRayKHR:
    case Op::OpTraceNV:
        traceRay(rayOf(module, instruction, 0, 6), module.scalar(instruction[3]), module.scalar(instruction[5]),
                 argumentOf(module, instruction[10], spv::StorageClass::RayPayloadKHR));
        return Terms{};
    case Op::OpExecuteCallableKHR:
    case Op::OpExecuteCallableNV:
        callShader(module.scalar(instruction[0]),
                   argumentOf(module, instruction[1], spv::StorageClass::CallableDataKHR));
        return Terms{};
    case Op::OpReportIntersectionKHR:
        return Terms{lowerReport(module, instruction, function)};
    case Op::OpConvertUToAccelerationStructureKHR:
        return Terms{builder.addObject({.kind = Object::Kind::Image,
                                        .name = "accelerationStructure",
                                        .shape = builder.scalarShape(kAddress),
                                        .isAccelerationStructure = true})};
    default:
        return std::nullopt;
    }
}

} // namespace passlens::stepper
