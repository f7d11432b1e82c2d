// What the user calls an input, and which input a name means.
#pragma once

#include "core/exec/shapes.h"

namespace passlens::stepper {

/// What stands in for the semantic of a built-in input that has none in HLSL, or is one that the interpreter sets.
namespace semantic {
inline constexpr std::string_view kDispatchId = "SV_DISPATCHTHREADID";
inline constexpr std::string_view kGroupId = "SV_GROUPID";
inline constexpr std::string_view kLocalId = "SV_GROUPTHREADID";
inline constexpr std::string_view kLocalIndex = "SV_GROUPINDEX";
inline constexpr std::string_view kGroupCount = "NUMWORKGROUPS";
inline constexpr std::string_view kControlPoint = "SV_OUTPUTCONTROLPOINTID";
inline constexpr std::string_view kPosition = "SV_POSITION";
inline constexpr std::string_view kVertexId = "SV_VERTEXID";
inline constexpr std::string_view kLaunchId = "DISPATCHRAYSINDEX";
inline constexpr std::string_view kLaunchSize = "DISPATCHRAYSDIMENSIONS";
inline constexpr std::string_view kLaneIndex = "WAVELANEINDEX";
inline constexpr std::string_view kLaneCount = "WAVELANECOUNT";
inline constexpr std::string_view kWaveIndex = "WAVEINDEX";
inline constexpr std::string_view kWaveCount = "WAVECOUNT";
inline constexpr std::string_view kEqualMask = "WAVEMASKEQ";
inline constexpr std::string_view kLessMask = "WAVEMASKLT";
inline constexpr std::string_view kLessOrEqualMask = "WAVEMASKLE";
inline constexpr std::string_view kGreaterMask = "WAVEMASKGT";
inline constexpr std::string_view kGreaterOrEqualMask = "WAVEMASKGE";
} // namespace semantic

/// What the user can say of a ray's hit, as in "scene.hit.t".
inline constexpr auto kHitParts = std::to_array<std::pair<std::string_view, Numeric>>({{"found", kBool},
                                                                                       {"t", kFloat},
                                                                                       {"barycentrics.x", kFloat},
                                                                                       {"barycentrics.y", kFloat},
                                                                                       {"primitiveIndex", kUint},
                                                                                       {"geometryIndex", kUint},
                                                                                       {"instanceIndex", kUint},
                                                                                       {"instanceId", kUint},
                                                                                       {"frontFace", kBool},
                                                                                       {"opaque", kBool},
                                                                                       {"procedural", kBool}});

struct InputPart {
    const Object* object = nullptr;
    std::string binding; ///< "[2]" in an array of resources.
    ShapePart part;
};

struct InputScalar {
    std::string name; ///< The same, whichever of its names was asked for.
    Numeric type;
};

bool isInput(const Object& object);
/// "bones[1]" and ".weight" give "bones[1].weight"; a cbuffer's own name is left out.
std::string nameWithin(const Object& object, std::string_view binding, std::string_view suffix);

/// Any input or part of one, by its source name or its semantic.
std::optional<InputPart> findInput(const Executable& executable, std::string_view name);
/// One number that can be set: a scalar of an input or its gradient, a channel of a texture's colour, a part of a hit.
std::optional<InputScalar> findScalar(const Executable& executable, std::string_view name);
/// A whole buffer: "Camera", or "tables[2]" in an array of them.
std::optional<InputPart> findBuffer(const Executable& executable, std::string_view name);

/// "TEXCOORD0" for "texcoord". System values other than targets and distances have no index.
std::string canonicalSemantic(std::string_view semantic);

} // namespace passlens::stepper
