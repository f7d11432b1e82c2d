#include "core/formats/spirv/executable/built_ins.h"

#include "core/exec/input_names.h"
#include "core/exec/scene.h"
#include "core/formats/spirv/executable/newer_enumerants.h"

namespace passlens::stepper {
namespace {

using spv::BuiltIn;

struct Description {
    std::string_view glslName;
    std::string_view semantic;
    std::string_view hlslName; ///< Where it is not the semantic.
    Index rayField = kNone;
};

const std::map<BuiltIn, Description> kBuiltIns{
    {BuiltIn::Position, {"gl_Position", "SV_POSITION"}},
    {BuiltIn::FragCoord, {"gl_FragCoord", "SV_POSITION"}},
    {BuiltIn::PointSize, {"gl_PointSize", "PSIZE0"}},
    {BuiltIn::ClipDistance, {"gl_ClipDistance", "", "SV_ClipDistance"}},
    {BuiltIn::CullDistance, {"gl_CullDistance", "", "SV_CullDistance"}},
    {BuiltIn::FragDepth, {"gl_FragDepth", "SV_DEPTH"}},
    {BuiltIn::FragStencilRefEXT, {"gl_FragStencilRefARB", "SV_STENCILREF"}},
    {BuiltIn::FrontFacing, {"gl_FrontFacing", "SV_ISFRONTFACE"}},
    {BuiltIn::PointCoord, {"gl_PointCoord"}},
    {BuiltIn::VertexIndex, {"gl_VertexIndex", "SV_VERTEXID"}},
    {BuiltIn::InstanceIndex, {"gl_InstanceIndex", "SV_INSTANCEID"}},
    {BuiltIn::BaseVertex, {"gl_BaseVertex", "SV_STARTVERTEXLOCATION"}},
    {BuiltIn::BaseInstance, {"gl_BaseInstance", "SV_STARTINSTANCELOCATION"}},
    {BuiltIn::DrawIndex, {"gl_DrawID"}},
    {BuiltIn::DeviceIndex, {"gl_DeviceIndex"}},
    {BuiltIn::SampleId, {"gl_SampleID", "SV_SAMPLEINDEX"}},
    {BuiltIn::SamplePosition, {"gl_SamplePosition"}},
    {BuiltIn::SampleMask, {"gl_SampleMask", "", "SV_Coverage"}},
    {BuiltIn::HelperInvocation, {"gl_HelperInvocation", "", "IsHelperLane"}},
    {BuiltIn::FullyCoveredEXT, {"gl_FragFullyCoveredNV", "SV_INNERCOVERAGE"}},
    {BuiltIn::BaryCoordKHR, {"gl_BaryCoordEXT", "SV_BARYCENTRICS"}},
    {BuiltIn::BaryCoordNoPerspKHR, {"gl_BaryCoordNoPerspEXT", "", "SV_Barycentrics1"}},
    {BuiltIn::ShadingRateKHR, {"gl_ShadingRateEXT", "SV_SHADINGRATE"}},
    {BuiltIn::PrimitiveShadingRateKHR, {"gl_PrimitiveShadingRateEXT", "SV_SHADINGRATE"}},
    {BuiltIn::ViewIndex, {"gl_ViewIndex", "SV_VIEWID"}},
    {BuiltIn::Layer, {"gl_Layer", "SV_RENDERTARGETARRAYINDEX"}},
    {BuiltIn::ViewportIndex, {"gl_ViewportIndex", "SV_VIEWPORTARRAYINDEX"}},
    {BuiltIn::InvocationId, {"gl_InvocationID", "SV_GSINSTANCEID"}},
    {BuiltIn::TessCoord, {"gl_TessCoord", "SV_DOMAINLOCATION"}},
    {BuiltIn::TessLevelOuter, {"gl_TessLevelOuter", "SV_TESSFACTOR"}},
    {BuiltIn::TessLevelInner, {"gl_TessLevelInner", "SV_INSIDETESSFACTOR"}},
    {BuiltIn::PatchVertices, {"gl_PatchVerticesIn"}},
    {BuiltIn::PrimitivePointIndicesEXT, {"gl_PrimitivePointIndicesEXT", "", "indices"}},
    {BuiltIn::PrimitiveLineIndicesEXT, {"gl_PrimitiveLineIndicesEXT", "", "indices"}},
    {BuiltIn::PrimitiveTriangleIndicesEXT, {"gl_PrimitiveTriangleIndicesEXT", "", "indices"}},
    {BuiltIn::CullPrimitiveEXT, {"gl_CullPrimitiveEXT", "SV_CULLPRIMITIVE"}},
    {BuiltIn::GlobalInvocationId, {"gl_GlobalInvocationID", semantic::kDispatchId}},
    {BuiltIn::WorkgroupId, {"gl_WorkGroupID", semantic::kGroupId}},
    {BuiltIn::LocalInvocationId, {"gl_LocalInvocationID", semantic::kLocalId}},
    {BuiltIn::LocalInvocationIndex, {"gl_LocalInvocationIndex", semantic::kLocalIndex}},
    {BuiltIn::NumWorkgroups, {"gl_NumWorkGroups", semantic::kGroupCount}},
    {BuiltIn::SubgroupLocalInvocationId, {"gl_SubgroupInvocationID", semantic::kLaneIndex, "WaveGetLaneIndex"}},
    {BuiltIn::SubgroupSize, {"gl_SubgroupSize", semantic::kLaneCount, "WaveGetLaneCount"}},
    {BuiltIn::SubgroupId, {"gl_SubgroupID", semantic::kWaveIndex, "GetGroupWaveIndex"}},
    {BuiltIn::NumSubgroups, {"gl_NumSubgroups", semantic::kWaveCount, "GetGroupWaveCount"}},
    {BuiltIn::SubgroupEqMask, {"gl_SubgroupEqMask", semantic::kEqualMask}},
    {BuiltIn::SubgroupLtMask, {"gl_SubgroupLtMask", semantic::kLessMask}},
    {BuiltIn::SubgroupLeMask, {"gl_SubgroupLeMask", semantic::kLessOrEqualMask}},
    {BuiltIn::SubgroupGtMask, {"gl_SubgroupGtMask", semantic::kGreaterMask}},
    {BuiltIn::SubgroupGeMask, {"gl_SubgroupGeMask", semantic::kGreaterOrEqualMask}},
    {BuiltIn::LaunchIdKHR, {"gl_LaunchIDEXT", semantic::kLaunchId, "DispatchRaysIndex"}},
    {BuiltIn::LaunchSizeKHR, {"gl_LaunchSizeEXT", semantic::kLaunchSize, "DispatchRaysDimensions"}},
    {BuiltIn::PrimitiveId, {"gl_PrimitiveID", "SV_PRIMITIVEID", "", ray::PrimitiveIndex}},
    {BuiltIn::InstanceId, {"gl_InstanceID", "", "InstanceIndex", ray::InstanceIndex}},
    {BuiltIn::InstanceCustomIndexKHR, {"gl_InstanceCustomIndexEXT", "", "InstanceID", ray::InstanceId}},
    {BuiltIn::RayGeometryIndexKHR, {"gl_GeometryIndexEXT", "", "GeometryIndex", ray::GeometryIndex}},
    {BuiltIn::WorldRayOriginKHR, {"gl_WorldRayOriginEXT", "", "WorldRayOrigin", ray::WorldOrigin}},
    {BuiltIn::WorldRayDirectionKHR, {"gl_WorldRayDirectionEXT", "", "WorldRayDirection", ray::WorldDirection}},
    {BuiltIn::ObjectRayOriginKHR, {"gl_ObjectRayOriginEXT", "", "ObjectRayOrigin", ray::ObjectOrigin}},
    {BuiltIn::ObjectRayDirectionKHR, {"gl_ObjectRayDirectionEXT", "", "ObjectRayDirection", ray::ObjectDirection}},
    {BuiltIn::RayTminKHR, {"gl_RayTminEXT", "", "RayTMin", ray::TMin}},
    {BuiltIn::RayTmaxKHR, {"gl_RayTmaxEXT", "", "RayTCurrent", ray::T}},
    {BuiltIn::HitTNV, {"gl_HitTNV", "", "RayTCurrent", ray::T}},
    {BuiltIn::HitKindKHR, {"gl_HitKindEXT", "", "HitKind", ray::HitKind}},
    {BuiltIn::IncomingRayFlagsKHR, {"gl_IncomingRayFlagsEXT", "", "RayFlags", ray::Flags}},
    {BuiltIn::CullMaskKHR, {"gl_CullMaskEXT", "", "", ray::CullMask}},
    {BuiltIn::ObjectToWorldKHR, {"gl_ObjectToWorldEXT", "", "ObjectToWorld4x3", ray::ObjectToWorld}},
    {BuiltIn::WorldToObjectKHR, {"gl_WorldToObjectEXT", "", "WorldToObject4x3", ray::WorldToObject}},
    {newer::kHitTriangleVertexPositions, {"gl_HitTriangleVertexPositionsEXT", "", "", ray::Vertices}},
    {newer::kResourceHeap, {"resource_heap", "", "ResourceDescriptorHeap"}},
    {newer::kSamplerHeap, {"sampler_heap", "", "SamplerDescriptorHeap"}},
};

} // namespace

void describeBuiltIn(Object& object, BuiltIn builtIn, bool isHlsl) {
    const auto known = kBuiltIns.find(builtIn);
    const Description description = known == kBuiltIns.end() ? Description{} : known->second;
    object.semantic = description.semantic;
    object.rayField = object.kind == Object::Kind::Input ? description.rayField : kNone;
    object.hasDefault = builtIn == BuiltIn::BaseVertex || builtIn == BuiltIn::BaseInstance;
    object.isFlat = object.isFlat || builtIn == BuiltIn::SamplePosition;
    for (const std::string_view name :
         {isHlsl ? description.hlslName : "", isHlsl ? description.semantic : "", description.glslName})
        if (object.name.empty())
            object.name = name;
    if (object.name.empty())
        object.name = concat("builtin", static_cast<unsigned>(builtIn));
}

} // namespace passlens::stepper
