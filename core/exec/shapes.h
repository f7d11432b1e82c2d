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
    Index pointee = kNone; ///< Of a buffer device address.
};

/// The scalar that holds this byte, unless it is padding.
std::optional<Leaf> leafAt(const Shapes& shapes, Index index, std::uint64_t byte);

/// A member, element or component, or the whole.
struct ShapePart {
    Index shape = kNone;
    std::uint64_t offset = 0;
    std::string suffix; ///< Spelt as a leaf's is.
};

/// The part itself, or the one member without a name that it wraps, as a structured buffer does its elements.
ShapePart unwrapped(const Shapes& shapes, ShapePart part);
ShapePart memberOf(const ShapePart& part, const ShapeMember& field);
ShapePart elementOf(const Shapes& shapes, const ShapePart& part, std::uint32_t index);
/// Removes the first step from a path such as ".lights[2].x", and returns it: ".lights".
std::string_view takeStep(std::string_view& path);
/// 2 for "[2]".
std::optional<std::uint32_t> indexIn(std::string_view step);
std::optional<ShapePart> partAt(const Shapes& shapes, ShapePart from, std::string_view path);
/// The array that ends a buffer, if the shader leaves its length open.
std::optional<ShapePart> openArrayOf(const Shapes& shapes, Index index);
/// Whether a member is known by its position alone, which changes when a pass removes another.
bool hasNumberedMembers(const Shapes& shapes, Index index);

} // namespace passlens::stepper
