// For a lowering: ray queries, and the calls of a ray-tracing pipeline.
//
// A lowering lists the module's hit, miss and callable shaders in `Executable::rayShaders`, and makes each system value
// of a ray an input with a `rayField`. A payload is a `Payload` object if it is the entry point's, and else a local.
// `IgnoreHit` and `Terminate` have no operands.
#pragma once

#include "core/exec/builder.h"
#include "core/exec/scene.h"

namespace passlens::stepper {

struct Ray {
    Term scene; ///< The handle of an acceleration structure.
    Term flags;
    Term cullMask;
    Terms origin;
    Term tMin;
    Terms direction;
    Term tMax;
};

/// Memory of this shape.
struct RayArgument {
    Term address;
    Index shape = kNone;
};

/// A query is any number that tells it from the others. `canIntersect` if the module ever commits a procedural hit.
void beginQuery(const Term& query, const Ray& ray, bool canIntersect);
Term proceed(const Term& query);
/// A procedural hit has a distance.
void commitHit(const Term& query, const std::optional<Term>& distance = {});
void endQuery(const Term& query);
/// One word of a `ray::State`. What describes the ray is in the committed one.
Term fieldOfQuery(const Term& query, const Term& isCommitted, std::size_t field, Numeric type);

void traceRay(const Ray& ray, const Term& hitGroup, const Term& missIndex, const RayArgument& payload);
void callShader(const Term& index, const RayArgument& payload);
/// Whether the hit is accepted. `tMin` and `tCurrent` are the system values.
Term reportHit(const Term& distance, const Term& kind, const RayArgument& attributes, const Term& tMin,
               const Term& tCurrent);

} // namespace passlens::stepper
