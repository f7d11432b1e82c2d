#include "core/formats/llvm/executable/entry_point.h"

#include "core/exec/launch.h"
#include "core/formats/dxil/tuples.h"
#include "core/formats/llvm/values.h"

#include <llvm/IR/Module.h>

namespace passlens::stepper {
namespace {

using dxil::nodeAt;
using dxil::numberAt;
using enum ShaderKind;

enum Tag : std::uint8_t {
    GeometryState = 1,
    DomainState = 2,
    HullState = 3,
    NumThreads = 4,
    KindOfShader = 8,
    MeshState = 9,
    AmplificationState = 10,
    WaveSize = 11,
    RangedWaveSize = 23,
};

std::string symbolAt(const llvm::MDNode* node, unsigned position) {
    const llvm::Value* function = dxil::valueAt(node, position);
    return function == nullptr ? "" : function->getName().str();
}

ShaderKind kindOf(std::uint64_t number) {
    return number <= static_cast<std::uint64_t>(Node) ? static_cast<ShaderKind>(number) : Library;
}

ShaderKind kindOfModel(const llvm::Module& module) {
    const std::map<std::string, ShaderKind> kinds{{"ps", Pixel}, {"vs", Vertex},       {"gs", Geometry},
                                                  {"hs", Hull},  {"ds", Domain},       {"cs", Compute},
                                                  {"ms", Mesh},  {"as", Amplification}};
    const auto models = rowsOf(module, "dx.shaderModel");
    const auto found = models.empty() ? kinds.end() : kinds.find(dxil::stringAt(models.front(), 0));
    return found == kinds.end() ? Library : found->second;
}

/// Points, lines and triangles, then two that are reserved, then those with adjacency, then patches.
std::uint32_t verticesOf(std::uint64_t primitive) {
    constexpr std::array<std::uint32_t, 8> kVertices{0, 1, 2, 3, 0, 0, 4, 6};
    return primitive < kVertices.size() ? kVertices.at(primitive) : primitive + 1 - kVertices.size();
}

std::array<std::uint32_t, 3> sizeAt(const llvm::MDNode* node, unsigned first) {
    std::array<std::uint32_t, 3> size{};
    for (std::uint32_t& axis : size)
        axis = numberAt(node, first++);
    return size;
}

/// From the least size, and perhaps the greatest and the preferred, each of which may be 0.
std::uint32_t waveSizeOf(const llvm::MDNode* sizes) {
    const auto sizeOr = [sizes](unsigned at, std::uint64_t otherwise) {
        return numberAt(sizes, at) == 0 || numberAt(sizes, at) == dxil::kUnknown ? otherwise : numberAt(sizes, at);
    };
    const std::uint64_t least = sizeOr(0, kDefaultWaveSize);
    return sizeOr(2, std::min(std::max<std::uint64_t>(least, kDefaultWaveSize), sizeOr(1, least)));
}

/// A row of dx.entryPoints is (function, name, signatures, resources, tags).
EntryPoint finishedEntryOf(const llvm::MDNode* row, ShaderKind kind) {
    EntryPoint entry{.symbol = symbolAt(row, 0), .kind = kind, .signatures = nodeAt(row, 2)};
    const llvm::MDNode* tags = nodeAt(row, 4);
    dxil::forEachTag(tags, [&](std::uint64_t tag, unsigned at) {
        const llvm::MDNode* state = nodeAt(tags, at);
        if (tag == KindOfShader)
            entry.kind = kindOf(numberAt(tags, at));
        if (tag == NumThreads || tag == MeshState || tag == AmplificationState)
            entry.groupSize = sizeAt(tag == NumThreads ? state : nodeAt(state, 0), 0);
        if (tag == WaveSize || tag == RangedWaveSize)
            entry.waveSize = waveSizeOf(state);
        if (tag == GeometryState)
            entry.inputVertices = verticesOf(numberAt(state, 0));
        if (tag == DomainState || tag == HullState)
            entry.inputVertices = numberAt(state, 1);
        if (tag == HullState) {
            entry.patchConstantFunction = symbolAt(state, 0);
            entry.groupSize[0] = entry.outputVertices = numberAt(state, 2);
        }
        if (tag == MeshState) {
            entry.outputVertices = numberAt(state, 1);
            entry.outputPrimitives = numberAt(state, 2);
        }
    });
    return entry;
}

/// A row of dx.fnprops is the function, its kind, and what that kind has.
EntryPoint highLevelEntryOf(const llvm::MDNode* row) {
    EntryPoint entry{symbolAt(row, 0), kindOf(numberAt(row, 1))};
    if (entry.kind == Compute || entry.kind >= Mesh)
        entry.groupSize = sizeAt(row, 2);
    if (entry.kind == Geometry)
        entry.inputVertices = verticesOf(numberAt(row, 2));
    if (entry.kind == Domain)
        entry.inputVertices = numberAt(row, 3);
    if (entry.kind == Hull) {
        entry.patchConstantFunction = symbolAt(row, 2);
        entry.inputVertices = numberAt(row, 6);
        entry.groupSize[0] = entry.outputVertices = numberAt(row, 7);
    }
    if (entry.kind == Mesh) {
        entry.outputVertices = numberAt(row, 5);
        entry.outputPrimitives = numberAt(row, 6);
    }
    return entry;
}

} // namespace

ShaderStage stageOf(ShaderKind kind) {
    using S = ShaderStage;
    constexpr std::array kStages{S::Pixel,
                                 S::Vertex,
                                 S::Geometry,
                                 S::TessellationControl,
                                 S::TessellationEvaluation,
                                 S::Compute,
                                 S::Compute,
                                 S::RayGeneration,
                                 S::Intersection,
                                 S::AnyHit,
                                 S::ClosestHit,
                                 S::Miss,
                                 S::Callable,
                                 S::Mesh,
                                 S::Task,
                                 S::Compute};
    return kStages.at(static_cast<std::size_t>(kind));
}

std::vector<EntryPoint> entryPointsOf(const llvm::Module& module) {
    std::vector<EntryPoint> entries;
    // A library's first row is about the library itself.
    for (const llvm::MDNode* row : rowsOf(module, "dx.entryPoints"))
        if (dxil::valueAt(row, 0) != nullptr)
            entries.push_back(finishedEntryOf(row, kindOfModel(module)));
    const bool isLibrary = entries.empty();
    for (const llvm::MDNode* row : rowsOf(module, "dx.fnprops")) {
        if (isLibrary)
            entries.push_back(highLevelEntryOf(row));
        else if (symbolAt(row, 0) == entries.front().symbol)
            entries.front() = highLevelEntryOf(row);
    }
    std::vector<EntryPoint> ordered;
    for (const llvm::Function& function : module)
        if (const auto own = std::ranges::find(entries, function.getName().str(), &EntryPoint::symbol);
            own != entries.end())
            ordered.push_back(*own);
    return ordered;
}

EntryPoint findEntryPoint(const std::vector<EntryPoint>& entries, std::string_view name) {
    if (entries.empty())
        throw Unsupported("IR that is not a finished DXIL shader or a stage of one");
    const auto named = std::ranges::find_if(
        entries, [name](const EntryPoint& each) { return each.symbol == name || ir::plainName(each.symbol) == name; });
    return named == entries.end() ? entries.front() : *named;
}

} // namespace passlens::stepper
