// Ray queries, and the shaders and calls of a ray-tracing library.
#include "core/exec/formulas.h"
#include "core/exec/ray_operations.h"
#include "core/formats/llvm/executable/dxil_shader.h"

#include <llvm/IR/Module.h>

namespace passlens::stepper {
namespace {

constexpr std::string_view kQuery = "RayQuery_";
/// A query's handle is its number, above the flags that its type gives every ray.
constexpr std::uint64_t kQueryFlags = 0xffff;

/// By what follows "Candidate" or "Committed".
const std::map<std::string_view, ray::Field> kFields{{"RayFlags", ray::Flags},
                                                     {"RayTMin", ray::TMin},
                                                     {"WorldRayOrigin", ray::WorldOrigin},
                                                     {"WorldRayDirection", ray::WorldDirection},
                                                     {"RayT", ray::T},
                                                     {"TriangleRayT", ray::T},
                                                     {"Status", ray::Primitive},
                                                     {"Type", ray::Primitive},
                                                     {"TriangleFrontFace", ray::IsFrontFace},
                                                     {"ProceduralPrimitiveNonOpaque", ray::IsOpaque},
                                                     {"TriangleBarycentrics", ray::Barycentrics},
                                                     {"PrimitiveIndex", ray::PrimitiveIndex},
                                                     {"GeometryIndex", ray::GeometryIndex},
                                                     {"InstanceIndex", ray::InstanceIndex},
                                                     {"InstanceID", ray::InstanceId},
                                                     {"InstanceContributionToHitGroupIndex", ray::HitGroupOffset},
                                                     {"ObjectRayOrigin", ray::ObjectOrigin},
                                                     {"ObjectRayDirection", ray::ObjectDirection},
                                                     {"ObjectToWorld3x4", ray::ObjectToWorld},
                                                     {"WorldToObject3x4", ray::WorldToObject}};

/// Its scene, flags and mask are the arguments from `scene`, and its origin and the rest those from `origin`.
Ray rayOf(const DxOperation& x, std::size_t scene, std::size_t origin) {
    const auto vectorAt = [&](std::size_t at) { return Terms{x[at], x[at + 1], x[at + 2]}; };
    return {x[scene], x[scene + 1], x[scene + 2], vectorAt(origin), x[origin + 3], vectorAt(origin + 4), x[origin + 7]};
}

RayArgument payloadOf(DxilShader& shader, const DxOperation& x) {
    if (x.pointee == nullptr)
        throw Unsupported("a payload whose type cannot be told");
    return {x[x.arguments.size() - 1], shader.values.shapeOf(*x.pointee)};
}

std::optional<Terms> readQuery(Builder& builder, const DxOperation& x, std::string_view name) {
    const bool isCandidate = name.starts_with("Candidate");
    name.remove_prefix(isCandidate || name.starts_with("Committed") ? std::string_view("Candidate").size() : 0);
    const auto field = kFields.find(name);
    if (field == kFields.end())
        return std::nullopt;
    const std::size_t component = x.arguments.size() > 1 ? x.literal(1) : 0;
    const std::size_t column = x.arguments.size() > 2 ? x.literal(2) : 0;
    const Term word = fieldOfQuery(x[0], builder.constant(kUint, isCandidate ? 0 : 1),
                                   field->second + (3 * column) + component, x.results.at(0));
    if (name == "Type")
        return Terms{word - word.like(1)};
    return Terms{field->second == ray::IsOpaque ? ~word : word};
}

std::optional<Terms> lowerQuery(DxilShader& shader, const DxOperation& x, std::string_view name) {
    if (name == "Proceed")
        return Terms{proceed(x[0])};
    if (name == "TraceRayInline") {
        Ray ray = rayOf(x, 1, 4);
        ray.flags = ray.flags | (x[0] & x[0].like(kQueryFlags));
        beginQuery(x[0], ray, shader.commitsProceduralHits);
    } else if (name == "Abort") {
        endQuery(x[0]);
    } else if (name == "CommitNonOpaqueTriangleHit") {
        commitHit(x[0]);
    } else if (name == "CommitProceduralPrimitiveHit") {
        commitHit(x[0], x[1]);
    } else {
        return readQuery(shader.builder, x, name);
    }
    return Terms{};
}

Term lowerReport(DxilShader& shader, const DxOperation& x) {
    const RayArgument attributes = payloadOf(shader, x);
    if (shader.entry.kind == ShaderKind::Intersection)
        shader.builder.store(shader.payload(Object::Kind::Output, "attributes", *x.pointee),
                             shader.builder.load(attributes.address, attributes.shape), attributes.shape);
    return reportHit(x[0], x[1], attributes, shader.perform({"RayTMin", {}, {kFloat}}).at(0),
                     shader.perform({"RayTCurrent", {}, {kFloat}}).at(0));
}

/// The object of a payload, or of attributes; kNone if the shader does not have or use it.
Index bindParameter(DxilShader& shader, const llvm::Function& function, const ir::Module& described,
                    unsigned position) {
    const llvm::Function* original = described.get().getFunction(function.getName());
    if (position >= function.arg_size() || original == nullptr || position >= original->arg_size())
        return kNone;
    llvm::Type* type = described.pointeeOf(*original, position);
    type = type == nullptr ? shader.values.pointeeOf(function.getArg(position)) : type;
    if (type == nullptr)
        return kNone;
    Object object{position == 0 ? Object::Kind::Payload : Object::Kind::Input,
                  original->getArg(position)->getName().str(),
                  {},
                  shader.shapeOfPayload(*type)};
    if (function.getName() != shader.entry.symbol)
        object.kind = Object::Kind::Local;
    if (object.name.empty())
        object.name = position == 0 ? "payload" : "attributes";
    shader.values.place(*function.getArg(position), shader.builder.addObject(std::move(object)), *type);
    return count(shader.builder.out.objects) - 1;
}

} // namespace

void bindRayShaders(DxilShader& shader, const llvm::Module& module, const ir::Module& described,
                    const std::function<Index(const llvm::Function&)>& positionOf) {
    for (const EntryPoint& entry : shader.entries) {
        const llvm::Function* function = module.getFunction(entry.symbol);
        if (entry.tracesRays() && entry.kind != ShaderKind::RayGeneration && function != nullptr &&
            !function->isDeclaration())
            shader.builder.out.rayShaders.push_back({stageOf(entry.kind), positionOf(*function),
                                                     bindParameter(shader, *function, described, 0),
                                                     bindParameter(shader, *function, described, 1)});
    }
}

std::optional<Terms> lowerDxRay(DxilShader& shader, const DxOperation& operation) {
    const std::string_view name = operation.name;
    if (name.starts_with(kQuery))
        return lowerQuery(shader, operation, name.substr(kQuery.size()));
    if (name.starts_with("AllocateRayQuery"))
        return Terms{shader.builder.constant(kUint, (++shader.queries * (kQueryFlags + 1)) | operation.literal(0))};
    if (name == "ReportHit")
        return Terms{lowerReport(shader, operation)};
    if (name == "TraceRay")
        traceRay(rayOf(operation, 0, 6), operation[3], operation[5], payloadOf(shader, operation));
    else if (name == "CallShader")
        callShader(operation[0], payloadOf(shader, operation));
    else if (name != "IgnoreHit" && name != "AcceptHitAndEndSearch") // These two take effect where their block ends.
        return std::nullopt;
    return Terms{};
}

} // namespace passlens::stepper
