// The scalars of a shape: where each lies, and what the source calls it.
#pragma once

#include "core/model/executable.h"

#include <optional>

namespace passlens::stepper {

using Shapes = std::vector<Shape>;

/// Calls `visit(numeric, offset, binding)` for each scalar in order.
template <typename Visit>
void forEachScalar(const Shapes& shapes, Index index, const Visit& visit, std::uint64_t offset = 0,
                   std::uint32_t binding = 0) {
    const Shape& shape = shapes[index];
    if (shape.kind == Shape::Kind::Scalar)
        visit(shape.numeric, offset, binding);
    for (const ShapeMember& field : shape.fields)
        forEachScalar(shapes, field.shape, visit, offset + field.offset, binding);
    for (std::uint32_t at = 0; shape.scalars > 0 && at < shape.length; ++at)
        forEachScalar(shapes, shape.element, visit, offset + (std::uint64_t{at} * shape.stride),
                      shape.kind == Shape::Kind::Bindings ? (binding * shape.length) + at : binding);
}

struct Leaf {
    std::string suffix; ///< "[2].normal.x"
    Numeric type;
    std::uint64_t offset = 0;
};

/// The scalar that holds this byte, unless it is padding.
std::optional<Leaf> leafAt(const Shapes& shapes, Index index, std::uint64_t byte);
/// With "[]" for every index, so that an array has the leaves of one element.
std::vector<std::string> leafPatternsOf(const Shapes& shapes, Index index);

} // namespace passlens::stepper
