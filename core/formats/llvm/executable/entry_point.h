// What DXC's metadata says of the entry point that runs.
#pragma once

#include "core/formats/llvm/executable/annotations.h"

namespace passlens::stepper {

/// With DXIL's numbers.
enum class ShaderKind : std::uint8_t {
    Pixel,
    Vertex,
    Geometry,
    Hull,
    Domain,
    Compute,
    Library,
    RayGeneration,
    Intersection,
    AnyHit,
    ClosestHit,
    Miss,
    Callable,
    Mesh,
    Amplification,
    Node,
};

struct EntryPoint {
    std::string symbol;
    ShaderKind kind = ShaderKind::Library;
    std::array<std::uint32_t, 3> groupSize{};
    std::uint32_t waveSize = 0;               ///< High-level IR does not say.
    const llvm::MDNode* signatures = nullptr; ///< High-level IR has none.
    std::string patchConstantFunction;
    std::uint32_t inputVertices = 0;
    std::uint32_t outputVertices = 0;
    std::uint32_t outputPrimitives = 0;

    [[nodiscard]] bool tracesRays() const { return kind >= ShaderKind::RayGeneration && kind <= ShaderKind::Callable; }
};

ShaderStage stageOf(ShaderKind kind);
/// In the order of their functions.
std::vector<EntryPoint> entryPointsOf(const llvm::Module& module);
/// The one of that name, or the first. Throws `Unsupported` if there is none.
EntryPoint findEntryPoint(const std::vector<EntryPoint>& entries, std::string_view name);

} // namespace passlens::stepper
