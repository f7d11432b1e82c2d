#include "core/exec/shapes.h"

#include <algorithm>
#include <charconv>

namespace passlens::stepper {
namespace {

std::string suffixOf(const ShapeMember& field) {
    return field.name.empty() ? "" : '.' + field.name;
}

std::string suffixOf(const Shape& sequence, std::uint64_t index) {
    return sequence.kind == Shape::Kind::Vector && sequence.length <= 4 ? concat('.', "xyzw"[index])
                                                                        : concat('[', index, ']');
}

} // namespace

std::optional<Leaf> leafAt(const Shapes& shapes, Index index, std::uint64_t byte) {
    const Shape& shape = shapes[index];
    if (shape.kind == Shape::Kind::Scalar)
        return byte < shape.bytes ? std::optional(Leaf{{}, shape.numeric, 0, shape.pointee}) : std::nullopt;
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
            leaf->suffix.insert(0, suffixOf(shape, at));
            return leaf;
        }
    return std::nullopt;
}

ShapePart unwrapped(const Shapes& shapes, ShapePart part) {
    while (shapes[part.shape].fields.size() == 1 && shapes[part.shape].fields.front().name.empty())
        part = memberOf(part, shapes[part.shape].fields.front());
    return part;
}

ShapePart memberOf(const ShapePart& part, const ShapeMember& field) {
    return {field.shape, part.offset + field.offset, part.suffix + suffixOf(field)};
}

ShapePart elementOf(const Shapes& shapes, const ShapePart& part, std::uint32_t index) {
    const Shape& shape = shapes[part.shape];
    return {shape.element, part.offset + (std::uint64_t{index} * shape.stride), part.suffix + suffixOf(shape, index)};
}

std::string_view takeStep(std::string_view& path) {
    const std::string_view step = path.substr(0, path.find_first_of(".[", 1));
    path.remove_prefix(step.size());
    return step;
}

std::optional<std::uint32_t> indexIn(std::string_view step) {
    std::uint32_t index = 0;
    if (step.starts_with('['))
        std::from_chars(step.data() + 1, step.data() + step.size(), index);
    return step == concat('[', index, ']') ? std::optional(index) : std::nullopt;
}

std::optional<ShapePart> partAt(const Shapes& shapes, ShapePart from, std::string_view path) {
    for (from = unwrapped(shapes, from); !path.empty(); from = unwrapped(shapes, from)) {
        if (const Index pointee = shapes[from.shape].pointee; pointee != kNone)
            from = unwrapped(shapes, {pointee, 0, from.suffix});
        const Shape& shape = shapes[from.shape];
        const std::string_view step = takeStep(path);
        const auto field = std::ranges::find(shape.fields, step, [](const auto& each) { return suffixOf(each); });
        std::optional<std::uint32_t> index = indexIn(step);
        for (std::uint32_t at = 0; !index && at < std::min(shape.length, 4U); ++at)
            if (step == suffixOf(shape, at))
                index = at;
        if (field != shape.fields.end())
            from = memberOf(from, *field);
        else if (index && (*index < shape.length || shape.length == kOpenLength))
            from = elementOf(shapes, from, *index);
        else
            return std::nullopt;
    }
    return from;
}

std::optional<ShapePart> openArrayOf(const Shapes& shapes, Index index) {
    ShapePart part{index};
    while (!shapes[part.shape].fields.empty())
        part = memberOf(part, shapes[part.shape].fields.back());
    return shapes[part.shape].length == kOpenLength && shapes[part.shape].stride != 0 ? std::optional(part)
                                                                                      : std::nullopt;
}

bool hasNumberedMembers(const Shapes& shapes, Index index) {
    const Shape& shape = shapes[index];
    for (std::size_t at = 0; at < shape.fields.size(); ++at)
        if (shape.fields[at].name == concat("member", at) || hasNumberedMembers(shapes, shape.fields[at].shape))
            return true;
    return shape.element != kNone && hasNumberedMembers(shapes, shape.element);
}

} // namespace passlens::stepper
