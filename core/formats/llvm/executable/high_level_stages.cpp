// HLSL's intrinsics of geometry, mesh, amplification and ray-tracing shaders, and the methods of a ray query.
#include "core/formats/llvm/executable/high_level_call.h"
#include "core/model/keywords.h"

#include <llvm/IR/Instructions.h>

namespace passlens::stepper {
namespace {

/// dx.op gives a vector or a matrix one scalar at a time, and has each matrix only as three rows of four.
Terms byScalars(const HighLevelCall& x, std::string_view operation, const std::vector<Terms>& arguments) {
    const std::vector<Numeric> results = x.results();
    if (results.size() <= 1)
        return x.shader.perform({operation, arguments, results});
    const std::size_t size = results.size();
    const bool isTransposed = x.name.ends_with("4x3");
    Terms terms;
    for (std::size_t at = 0; at < size; ++at) {
        std::vector<Terms> own = arguments;
        const std::array place{isTransposed ? at % 3 : at / 4, isTransposed ? at / 3 : at % 4};
        own.push_back({x.builder.constant(kUint, size > 4 ? place[0] : at)});
        if (size > 4)
            own.push_back({x.builder.constant(kUint, place[1])});
        terms.push_back(x.shader.perform({operation, std::move(own), {results[at]}}).at(0));
    }
    return terms;
}

/// Without the shape that ends the name of a matrix.
std::string_view stemOf(std::string_view name) {
    return name.substr(0, name.find_first_of("34"));
}

} // namespace

std::optional<Terms> lowerRayIntrinsic(const HighLevelCall& x) {
    const std::string_view name = x.name;
    if (isAmong(name, " TraceRay CallShader ReportHit "))
        return x.dxWithPayload(name);
    if (isAmong(name, " AllocateRayQuery IgnoreHit AcceptHitAndEndSearch ") ||
        (x.size() == 0 && systemValueReadBy(stemOf(name))))
        return byScalars(x, stemOf(name), x.arguments());
    if (!name.starts_with("Candidate") && !name.starts_with("Commit") &&
        !isAmong(name, " Abort Proceed TraceRayInline RayFlags RayTMin WorldRayOrigin WorldRayDirection "))
        return std::nullopt;
    std::vector<Terms> arguments;
    for (const Term& scalar : x.valuesOf(0, x.size()))
        arguments.push_back({scalar});
    return byScalars(x, concat("RayQuery_", stemOf(name), stemOf(name) == name ? "" : "3x4"), arguments);
}

std::optional<Terms> lowerOutputIntrinsic(const HighLevelCall& x, EntryParameters& parameters) {
    if (x.name == "DispatchMesh")
        return x.dxWithPayload(x.name);
    if (x.name == "SetMeshOutputCounts")
        return x.shader.perform({x.name, x.arguments()});
    if (x.name == "RestartStrip")
        return x.shader.perform({"CutStream"});
    if (x.name != "Append")
        return std::nullopt;
    parameters.writeVertex(x.argument(0), x.valuesOf(1, x.size()), x.size() == 2);
    return x.shader.perform({"EmitStream"});
}

} // namespace passlens::stepper
