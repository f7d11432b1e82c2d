// HLSL's intrinsics that involve other invocations: those of waves and quads, derivatives, barriers and `clip`.
#include "core/exec/formulas.h"
#include "core/formats/llvm/executable/high_level_call.h"

namespace passlens::stepper {
namespace {

struct Translation {
    std::string_view operation;
    std::vector<std::uint64_t> literals; ///< These follow the intrinsic's own arguments.
};

// Most literals are the kind of operation, and then 1 if it is unsigned. A barrier's has a bit for each thing it does.
const std::map<std::string_view, Translation> kTranslations{
    {"AllMemoryBarrier", {"Barrier", {10}}},
    {"AllMemoryBarrierWithGroupSync", {"Barrier", {11}}},
    {"DeviceMemoryBarrier", {"Barrier", {2}}},
    {"DeviceMemoryBarrierWithGroupSync", {"Barrier", {3}}},
    {"GroupMemoryBarrier", {"Barrier", {8}}},
    {"GroupMemoryBarrierWithGroupSync", {"Barrier", {9}}},
    {"Barrier", {"BarrierByMemoryType"}},
    {"CheckAccessFullyMapped", {"CheckAccessFullyMapped"}},
    {"GetRenderTargetSampleCount", {"RenderTargetGetSampleCount"}},
    {"GetRenderTargetSamplePosition", {"RenderTargetGetSamplePosition"}},
    {"IsHelperLane", {"IsHelperLane"}},
    {"QuadAny", {"QuadVote", {0}}},
    {"QuadAll", {"QuadVote", {1}}},
    {"QuadReadAcrossX", {"QuadOp", {0}}},
    {"QuadReadAcrossY", {"QuadOp", {1}}},
    {"QuadReadAcrossDiagonal", {"QuadOp", {2}}},
    {"QuadReadLaneAt", {"QuadReadLaneAt"}},
    {"WaveActiveAllEqual", {"WaveActiveAllEqual"}},
    {"WaveActiveAllTrue", {"WaveAllTrue"}},
    {"WaveActiveAnyTrue", {"WaveAnyTrue"}},
    {"WaveActiveBallot", {"WaveActiveBallot"}},
    {"WaveActiveBitAnd", {"WaveActiveBit", {0}}},
    {"WaveActiveBitOr", {"WaveActiveBit", {1}}},
    {"WaveActiveBitXor", {"WaveActiveBit", {2}}},
    {"WaveActiveCountBits", {"WaveAllBitCount"}},
    {"WaveActiveSum", {"WaveActiveOp", {0, 0}}},
    {"WaveActiveProduct", {"WaveActiveOp", {1, 0}}},
    {"WaveActiveMin", {"WaveActiveOp", {2, 0}}},
    {"WaveActiveMax", {"WaveActiveOp", {3, 0}}},
    {"WaveActiveUSum", {"WaveActiveOp", {0, 1}}},
    {"WaveActiveUProduct", {"WaveActiveOp", {1, 1}}},
    {"WaveActiveUMin", {"WaveActiveOp", {2, 1}}},
    {"WaveActiveUMax", {"WaveActiveOp", {3, 1}}},
    {"WaveGetLaneCount", {"WaveGetLaneCount"}},
    {"WaveGetLaneIndex", {"WaveGetLaneIndex"}},
    {"WaveIsFirstLane", {"WaveIsFirstLane"}},
    {"WaveMatch", {"WaveMatch"}},
    {"WaveMultiPrefixSum", {"WaveMultiPrefixOp", {0, 0}}},
    {"WaveMultiPrefixBitAnd", {"WaveMultiPrefixOp", {1, 0}}},
    {"WaveMultiPrefixBitOr", {"WaveMultiPrefixOp", {2, 0}}},
    {"WaveMultiPrefixBitXor", {"WaveMultiPrefixOp", {3, 0}}},
    {"WaveMultiPrefixProduct", {"WaveMultiPrefixOp", {4, 0}}},
    {"WaveMultiPrefixUSum", {"WaveMultiPrefixOp", {0, 1}}},
    {"WaveMultiPrefixUProduct", {"WaveMultiPrefixOp", {4, 1}}},
    {"WaveMultiPrefixCountBits", {"WaveMultiPrefixBitCount"}},
    {"WavePrefixCountBits", {"WavePrefixBitCount"}},
    {"WavePrefixSum", {"WavePrefixOp", {0, 0}}},
    {"WavePrefixProduct", {"WavePrefixOp", {1, 0}}},
    {"WavePrefixUSum", {"WavePrefixOp", {0, 1}}},
    {"WavePrefixUProduct", {"WavePrefixOp", {1, 1}}},
    {"WaveReadLaneAt", {"WaveReadLaneAt"}},
    {"WaveReadLaneFirst", {"WaveReadLaneFirst"}},
    {"ddx", {"DerivCoarseX"}},
    {"ddx_coarse", {"DerivCoarseX"}},
    {"ddx_fine", {"DerivFineX"}},
    {"ddy", {"DerivCoarseY"}},
    {"ddy_coarse", {"DerivCoarseY"}},
    {"ddy_fine", {"DerivFineY"}}};

Terms translated(const HighLevelCall& x, const Translation& translation) {
    std::vector<Terms> arguments = x.arguments();
    if (x.name.starts_with("WaveMultiPrefix")) { // Each word of the mask is an argument of its own.
        arguments.resize(1);
        for (const Term& word : x[1])
            arguments.push_back({word});
    }
    for (const std::uint64_t literal : translation.literals)
        arguments.push_back({x.builder.constant(kUint, literal)});
    return x.shader.perform({translation.operation, std::move(arguments), x.results()});
}

} // namespace

std::optional<Terms> lowerCooperativeIntrinsic(const HighLevelCall& x) {
    if (const auto translation = kTranslations.find(x.name); translation != kTranslations.end())
        return translated(x, translation->second);
    if (x.name == "fwidth")
        return forEachComponent({x.dx("DerivCoarseX", {x[0]}), x.dx("DerivCoarseY", {x[0]})},
                                [](const Terms& each) { return absolute(each[0]) + absolute(each[1]); });
    if (x.name == "EvaluateAttributeSnapped")
        return forEachComponent({x[0]}, [&](const Terms& each) { return snapped(each[0], x[1].at(0), x[1].at(1)); });
    // A pixel has one sample, at its centre.
    if (x.name.starts_with("EvaluateAttribute") || x.name == "GetAttributeAtVertex") {
        x.shader.approximate(Approximation::Kind::Pure, {x.name, x.arguments(), x.results()});
        return x[0];
    }
    if (x.name != "clip")
        return std::nullopt;
    Term isNegative = x.builder.constant(kBool, 0);
    for (const Term& each : x[0])
        isNegative = isNegative | (each < each.like(0));
    return x.shader.perform({"Discard", {{isNegative}}});
}

} // namespace passlens::stepper
