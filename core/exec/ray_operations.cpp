#include "core/exec/ray_operations.h"

#include "core/exec/formulas.h"

namespace passlens::stepper {
namespace {

Register operandsOf(const Ray& ray, const Term& hitGroup, const Term& missIndex) {
    return ray.scene.builder->gather(Terms{ray.flags, ray.cullMask, ray.tMin, ray.origin.at(0), ray.origin.at(1),
                                           ray.origin.at(2), ray.direction.at(0), ray.direction.at(1),
                                           ray.direction.at(2), ray.tMax, ray.scene, hitGroup, missIndex});
}

Operation withArgument(Operation operation, const RayArgument& argument) {
    operation.c = argument.address.place;
    operation.detail = static_cast<std::uint32_t>(argument.shape);
    return operation;
}

} // namespace

void beginQuery(const Term& query, const Ray& ray, bool canIntersect) {
    query.builder->emit(
        {.code = Code::BeginRay, .a = query.place, .b = operandsOf(ray, {}, {}), .detail = canIntersect ? 1U : 0U});
}

Term proceed(const Term& query) {
    return query.builder->compute({.code = Code::Proceed, .type = kBool, .a = query.place});
}

void commitHit(const Term& query, const std::optional<Term>& distance) {
    query.builder->emit({.code = Code::CommitHit,
                         .a = query.place,
                         .b = distance.value_or(Term{}).place,
                         .detail = distance ? 1U : 0U});
}

void endQuery(const Term& query) {
    query.builder->emit({.code = Code::EndRay, .a = query.place});
}

Term fieldOfQuery(const Term& query, const Term& isCommitted, std::size_t field, Numeric type) {
    if (field >= ray::FieldCount)
        throw Unsupported("a component that a ray does not have");
    return query.builder->compute(
        {Code::RayField, type, type, 0, query.place, isCommitted.place, 0, static_cast<std::uint32_t>(field)});
}

void traceRay(const Ray& ray, const Term& hitGroup, const Term& missIndex, const RayArgument& payload) {
    ray.scene.builder->emit(withArgument({.code = Code::TraceRay, .b = operandsOf(ray, hitGroup, missIndex)}, payload));
}

void callShader(const Term& index, const RayArgument& payload) {
    index.builder->emit(withArgument({.code = Code::CallShader, .a = index.place}, payload));
}

Term reportHit(const Term& distance, const Term& kind, const RayArgument& attributes, const Term& tMin,
               const Term& tCurrent) {
    constexpr unsigned kLessOrEqual = 5;
    Builder& builder = *distance.builder;
    const Term isInRange = compare(kLessOrEqual, tMin, distance) & compare(kLessOrEqual, distance, tCurrent);
    // An intersection shader that is the entry point has nobody to report to, so its last report is its output.
    if (builder.out.stage == ShaderStage::Intersection)
        for (const auto& [name, value] : {std::pair("hit.t", distance), std::pair("hit.kind", kind.asUnsigned())})
            builder.store(builder.outputNamed(name, value.type), value);
    return isInRange & builder.compute(withArgument(
                           {.code = Code::ReportHit, .type = kBool, .a = distance.place, .b = kind.place}, attributes));
}

} // namespace passlens::stepper
