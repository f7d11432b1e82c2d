#include "core/formats/llvm/executable/high_level_names.h"

#include "core/exec/builder.h"
#include "core/formats/dxil/operation_names.h"
#include "core/formats/dxil/tuples.h"

#include <llvm/IR/Instructions.h>

namespace passlens::stepper {
namespace {

/// In order of number, from 0. A dash stands for one that only SPIR-V has.
constexpr std::string_view kNames =
    "AcceptHitAndEndSearch AddUint64 AllMemoryBarrier AllMemoryBarrierWithGroupSync AllocateRayQuery Barrier "
    "CallShader CheckAccessFullyMapped CreateResourceFromHeap D3DCOLORtoUBYTE4 DeviceMemoryBarrier "
    "DeviceMemoryBarrierWithGroupSync DispatchMesh DispatchRaysDimensions DispatchRaysIndex EvaluateAttributeAtSample "
    "EvaluateAttributeCentroid EvaluateAttributeSnapped GeometryIndex GetAttributeAtVertex "
    "GetRemainingRecursionLevels GetRenderTargetSampleCount GetRenderTargetSamplePosition GroupMemoryBarrier "
    "GroupMemoryBarrierWithGroupSync HitKind IgnoreHit InstanceID InstanceIndex InterlockedAdd InterlockedAnd "
    "InterlockedCompareExchange InterlockedCompareExchangeFloatBitwise InterlockedCompareStore "
    "InterlockedCompareStoreFloatBitwise InterlockedExchange InterlockedMax InterlockedMin InterlockedOr "
    "InterlockedXor IsHelperLane NonUniformResourceIndex ObjectRayDirection ObjectRayOrigin ObjectToWorld "
    "ObjectToWorld3x4 ObjectToWorld4x3 PrimitiveIndex Process2DQuadTessFactorsAvg Process2DQuadTessFactorsMax "
    "Process2DQuadTessFactorsMin ProcessIsolineTessFactors ProcessQuadTessFactorsAvg ProcessQuadTessFactorsMax "
    "ProcessQuadTessFactorsMin ProcessTriTessFactorsAvg ProcessTriTessFactorsMax ProcessTriTessFactorsMin QuadAll "
    "QuadAny QuadReadAcrossDiagonal QuadReadAcrossX QuadReadAcrossY QuadReadLaneAt RayFlags RayTCurrent RayTMin "
    "ReportHit SetMeshOutputCounts TraceRay WaveActiveAllEqual WaveActiveAllTrue WaveActiveAnyTrue WaveActiveBallot "
    "WaveActiveBitAnd WaveActiveBitOr WaveActiveBitXor WaveActiveCountBits WaveActiveMax WaveActiveMin "
    "WaveActiveProduct WaveActiveSum WaveGetLaneCount WaveGetLaneIndex WaveIsFirstLane WaveMatch "
    "WaveMultiPrefixBitAnd WaveMultiPrefixBitOr WaveMultiPrefixBitXor WaveMultiPrefixCountBits WaveMultiPrefixProduct "
    "WaveMultiPrefixSum WavePrefixCountBits WavePrefixProduct WavePrefixSum WaveReadLaneAt WaveReadLaneFirst "
    "WorldRayDirection WorldRayOrigin WorldToObject WorldToObject3x4 WorldToObject4x3 abort abs acos all and any "
    "asdouble asfloat asfloat16 asin asint asint16 asuint asuint16 atan atan2 ceil clamp clip cos cosh countbits "
    "cross ddx ddx_coarse ddx_fine ddy ddy_coarse ddy_fine degrees determinant distance dot dot2add dot4add_i8packed "
    "dot4add_u8packed dst exp exp2 f16tof32 f32tof16 faceforward firstbithigh firstbitlow floor fma fmod frac frexp "
    "fwidth isfinite isinf isnan ldexp length lerp lit log log10 log2 mad max min modf msad4 mul normalize or "
    "pack_clamp_s8 pack_clamp_u8 pack_s8 pack_u8 pow printf radians rcp reflect refract reversebits round rsqrt "
    "saturate select sign sin sincos sinh smoothstep source_mark sqrt step tan tanh tex1D tex1Dbias tex1Dgrad "
    "tex1Dlod tex1Dproj tex2D tex2Dbias tex2Dgrad tex2Dlod tex2Dproj tex3D tex3Dbias tex3Dgrad tex3Dlod tex3Dproj "
    "texCUBE texCUBEbias texCUBEgrad texCUBElod texCUBEproj transpose trunc unpack_s8s16 unpack_s8s32 unpack_u8u16 "
    "unpack_u8u32 - - - - - Append RestartStrip CalculateLevelOfDetail CalculateLevelOfDetailUnclamped GetDimensions "
    "Load Sample SampleBias SampleCmp SampleCmpBias SampleCmpGrad SampleCmpLevel SampleCmpLevelZero SampleGrad "
    "SampleLevel Gather GatherAlpha GatherBlue GatherCmp GatherCmpAlpha GatherCmpBlue GatherCmpGreen GatherCmpRed "
    "GatherGreen GatherRaw GatherRed GetSamplePosition Load2 Load3 Load4 InterlockedAdd InterlockedAdd64 "
    "InterlockedAnd InterlockedAnd64 InterlockedCompareExchange InterlockedCompareExchange64 "
    "InterlockedCompareExchangeFloatBitwise InterlockedCompareStore InterlockedCompareStore64 "
    "InterlockedCompareStoreFloatBitwise InterlockedExchange InterlockedExchange64 InterlockedExchangeFloat "
    "InterlockedMax InterlockedMax64 InterlockedMin InterlockedMin64 InterlockedOr InterlockedOr64 InterlockedXor "
    "InterlockedXor64 Store Store2 Store3 Store4 DecrementCounter IncrementCounter Consume WriteSamplerFeedback "
    "WriteSamplerFeedbackBias WriteSamplerFeedbackGrad WriteSamplerFeedbackLevel Abort CandidateGeometryIndex "
    "CandidateInstanceContributionToHitGroupIndex CandidateInstanceID CandidateInstanceIndex "
    "CandidateObjectRayDirection CandidateObjectRayOrigin CandidateObjectToWorld3x4 CandidateObjectToWorld4x3 "
    "CandidatePrimitiveIndex CandidateProceduralPrimitiveNonOpaque CandidateTriangleBarycentrics "
    "CandidateTriangleFrontFace CandidateTriangleRayT CandidateType CandidateWorldToObject3x4 "
    "CandidateWorldToObject4x3 CommitNonOpaqueTriangleHit CommitProceduralPrimitiveHit CommittedGeometryIndex "
    "CommittedInstanceContributionToHitGroupIndex CommittedInstanceID CommittedInstanceIndex "
    "CommittedObjectRayDirection CommittedObjectRayOrigin CommittedObjectToWorld3x4 CommittedObjectToWorld4x3 "
    "CommittedPrimitiveIndex CommittedRayT CommittedStatus CommittedTriangleBarycentrics CommittedTriangleFrontFace "
    "CommittedWorldToObject3x4 CommittedWorldToObject4x3 Proceed RayFlags RayTMin TraceRayInline WorldRayDirection "
    "WorldRayOrigin Count FinishedCrossGroupSharing GetGroupNodeOutputRecords GetThreadNodeOutputRecords IsValid "
    "GroupIncrementOutputCount ThreadIncrementOutputCount OutputComplete SubpassLoad InterlockedUMax InterlockedUMin "
    "WaveActiveUMax WaveActiveUMin WaveActiveUProduct WaveActiveUSum WaveMultiPrefixUProduct WaveMultiPrefixUSum "
    "WavePrefixUProduct WavePrefixUSum uabs uclamp udot ufirstbithigh umad umax umin umul usign InterlockedUMax "
    "InterlockedUMin ";
constexpr std::uint64_t kIsNormal = 390;

} // namespace

std::string_view highLevelGroupOf(const llvm::Value* value) {
    const auto* call = llvm::dyn_cast_or_null<llvm::CallInst>(value);
    llvm::StringRef name = call == nullptr || call->arg_size() == 0 ? "" : call->getCalledOperand()->getName();
    return name.consume_front("dx.hl.") ? name.split('.').first : "";
}

std::string_view intrinsicName(std::uint64_t number) {
    static const std::vector<std::string_view> kByNumber = [] {
        std::vector<std::string_view> names;
        for (std::string_view rest = kNames; !rest.empty(); rest.remove_prefix(names.back().size() + 1))
            names.push_back(rest.substr(0, rest.find(' ')));
        return names;
    }();
    if (number == kIsNormal)
        return "isnormal";
    return number < kByNumber.size() && kByNumber[number] != "-" ? kByNumber[number] : std::string_view{};
}

std::string_view operationOrIntrinsicOf(const llvm::Value* value) {
    return highLevelGroupOf(value) == "op"
               ? intrinsicName(dxil::numberOf(llvm::cast<llvm::CallInst>(value)->getArgOperand(0)))
               : dxil::operationOf(value);
}

const llvm::Value* argumentOf(const llvm::CallInst& call, unsigned position) {
    if (position + 1 >= call.arg_size())
        throw Unsupported("a call of one of DXC's operations that is cut short");
    return call.getArgOperand(position + 1);
}

} // namespace passlens::stepper
