#include "core/stepper/shapes.h"

namespace passlens::stepper {
namespace {

std::string suffixOf(const ShapeMember& field) {
    return field.name.empty() ? "" : '.' + field.name;
}

} // namespace

std::optional<Leaf> leafAt(const Shapes& shapes, Index index, std::uint64_t byte) {
    const Shape& shape = shapes[index];
    if (shape.kind == Shape::Kind::Scalar)
        return byte < shape.bytes ? std::optional(Leaf{{}, shape.numeric}) : std::nullopt;
    const auto within = [&](Index part, std::uint64_t offset) {
        std::optional<Leaf> leaf = byte >= offset ? leafAt(shapes, part, byte - offset) : std::nullopt;
        if (leaf)
            leaf->offset += offset;
        return leaf;
    };
    for (const ShapeMember& field : shape.fields)
        if (std::optional<Leaf> leaf = within(field.shape, field.offset)) {
            leaf->suffix.insert(0, suffixOf(field));
            return leaf;
        }
    // The rows of a matrix may interleave. A file may make an open array longer.
    const bool isShort = shape.length <= 4;
    const std::uint64_t first = isShort || shape.stride == 0 ? 0 : byte / shape.stride;
    for (std::uint64_t at = first;
         at < (isShort ? shape.length : first + 1) && (at < shape.length || shape.length == kOpenLength); ++at)
        if (std::optional<Leaf> leaf = within(shape.element, at * shape.stride)) {
            leaf->suffix.insert(0, shape.kind == Shape::Kind::Vector && isShort ? concat('.', "xyzw"[at])
                                                                                : concat('[', at, ']'));
            return leaf;
        }
    return std::nullopt;
}

std::vector<std::string> leafPatternsOf(const Shapes& shapes, Index index) {
    const Shape& shape = shapes[index];
    if (shape.kind == Shape::Kind::Scalar)
        return {""};
    std::vector<std::string> patterns;
    for (const ShapeMember& field : shape.fields)
        for (const std::string& inner : leafPatternsOf(shapes, field.shape))
            patterns.push_back(suffixOf(field) + inner);
    if (shape.element != kNone)
        for (const std::string& inner : leafPatternsOf(shapes, shape.element))
            patterns.push_back("[]" + inner);
    return patterns;
}

} // namespace passlens::stepper
