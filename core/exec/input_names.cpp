#include "core/exec/input_names.h"

#include <algorithm>

namespace passlens::stepper {
namespace {

/// The resource that `path` starts with, which is removed from it. Arrays of arrays of resources take one index.
std::optional<InputPart> takeBinding(const Shapes& shapes, const Object& object, std::string_view& path) {
    InputPart found{&object, {}, {object.shape}};
    std::uint64_t bindings = 1;
    for (; shapes[found.part.shape].kind == Shape::Kind::Bindings; found.part.shape = shapes[found.part.shape].element)
        bindings *= shapes[found.part.shape].length;
    if (found.part.shape == object.shape)
        return found;
    found.binding = takeStep(path);
    return indexIn(found.binding).value_or(UINT32_MAX) < bindings ? std::optional(found) : std::nullopt;
}

std::optional<InputPart> partOf(const Shapes& shapes, const Object& object, std::string_view path) {
    std::optional<InputPart> found = takeBinding(shapes, object, path);
    const std::optional<ShapePart> part = found ? partAt(shapes, found->part, path) : std::nullopt;
    if (!found || !part)
        return std::nullopt;
    found->part = *part;
    return found;
}

/// 1 for ".y" and for "[1]".
std::optional<std::uint32_t> componentIn(std::string_view step, std::uint32_t components) {
    for (std::uint32_t at = 0; at < components; ++at)
        if (indexIn(step) == at || step == concat('.', "xyzw"[at]))
            return at;
    return std::nullopt;
}

/// "ddx.uv.x", "quad.covered[2]" and "scene.hit.t", which no variable holds.
std::optional<InputScalar> findSetting(const Executable& executable, std::string_view name) {
    const bool isPixel = executable.stage == ShaderStage::Pixel;
    if (isPixel && (name.starts_with("ddx.") || name.starts_with("ddy.")))
        if (const std::optional<InputPart> input = findInput(executable, name.substr(4));
            input && input->object->kind == Object::Kind::Input && !input->object->isFlat)
            if (const Shape& shape = executable.shapes[input->part.shape];
                shape.kind == Shape::Kind::Scalar && shape.numeric.kind == Numeric::Kind::Float)
                return InputScalar{concat(name.substr(0, 4), nameWithin(*input->object, {}, input->part.suffix)),
                                   kFloat};
    constexpr std::string_view kCovered = "quad.covered";
    if (isPixel && name.starts_with(kCovered) && indexIn(name.substr(kCovered.size())).value_or(4) < 4)
        return InputScalar{std::string(name), kBool};
    const std::size_t split = name.rfind(".hit.");
    const std::optional<InputPart> scene =
        split == std::string_view::npos ? std::nullopt : findInput(executable, name.substr(0, split));
    if (!scene || !scene->object->isAccelerationStructure)
        return std::nullopt;
    for (const auto& [part, type] : kHitParts)
        if (const std::string_view rest = name.substr(split + 5);
            rest == part || (part.starts_with("bary") && rest == concat("barycentrics[", part.back() - 'x', ']')))
            return InputScalar{concat(name.substr(0, split + 5), part), type};
    return std::nullopt;
}

} // namespace

bool isInput(const Object& object) {
    return object.kind != Object::Kind::Local && object.kind != Object::Kind::Output;
}

std::string nameWithin(const Object& object, std::string_view binding, std::string_view suffix) {
    return object.isAnonymous && binding.empty() && suffix.starts_with('.') ? std::string(suffix.substr(1))
                                                                            : concat(object.name, binding, suffix);
}

std::optional<InputPart> findInput(const Executable& executable, std::string_view name) {
    for (const Object& object : executable.objects) {
        if (!isInput(object))
            continue;
        // First, since a `ConstantBuffer` in DXIL is a cbuffer whose one member has its name.
        if (object.isAnonymous)
            if (std::optional<InputPart> found = partOf(executable.shapes, object, concat('.', name)))
                return found;
        for (const std::string_view own : {std::string_view(object.name), std::string_view(object.semantic)}) {
            const std::string_view path = name.substr(std::min(own.size(), name.size()));
            if (own.empty() || !name.starts_with(own) || (object.isAnonymous && path.starts_with('.')))
                continue;
            if (std::optional<InputPart> found = partOf(executable.shapes, object, path))
                return found;
        }
    }
    return std::nullopt;
}

std::optional<InputScalar> findScalar(const Executable& executable, std::string_view name) {
    if (const std::optional<InputPart> found = findInput(executable, name)) {
        const Shape& shape = executable.shapes[found->part.shape];
        if (shape.kind != Shape::Kind::Scalar || found->object->kind == Object::Kind::Image)
            return std::nullopt;
        return InputScalar{nameWithin(*found->object, found->binding, found->part.suffix), shape.numeric};
    }
    const std::string_view whole = name.substr(0, name.find_last_of(".["));
    const std::string_view step = name.substr(whole.size());
    const std::optional<InputPart> image = findInput(executable, whole);
    if (const auto channel = componentIn(step, 4); channel && image && image->object->kind == Object::Kind::Image)
        return InputScalar{concat(whole, '[', *channel, ']'), kFloat};
    // These choose the invocation, even in a shader that does not read them.
    const bool isId = executable.stage <= ShaderStage::TessellationControl &&
                      (whole == semantic::kDispatchId || whole == "gl_GlobalInvocationID");
    const bool isPosition =
        executable.stage == ShaderStage::Pixel && (whole == semantic::kPosition || whole == "gl_FragCoord");
    if (const auto axis = componentIn(step, isId ? 3 : 2); axis && (isId || isPosition))
        return InputScalar{concat(isId ? semantic::kDispatchId : semantic::kPosition, '[', *axis, ']'),
                           isId ? kUint : kFloat};
    if (executable.stage == ShaderStage::Vertex && (name == semantic::kVertexId || name == "gl_VertexIndex"))
        return InputScalar{std::string(semantic::kVertexId), kUint};
    return findSetting(executable, name);
}

std::optional<InputPart> findBuffer(const Executable& executable, std::string_view name) {
    const Shapes& shapes = executable.shapes;
    std::optional<InputPart> largest; // In SPIR-V, a buffer's counter has the buffer's name.
    for (const Object& object : executable.objects) {
        if (object.kind != Object::Kind::Buffer || !name.starts_with(object.name))
            continue;
        std::string_view path = name.substr(object.name.size());
        const std::optional<InputPart> found = takeBinding(shapes, object, path);
        if (found && path.empty() &&
            (!largest || shapes[found->part.shape].scalars > shapes[largest->part.shape].scalars))
            largest = found;
    }
    return largest;
}

std::string canonicalSemantic(std::string_view semantic) {
    std::string name(semantic);
    std::ranges::transform(name, name.begin(), [](unsigned char character) { return std::toupper(character); });
    const std::size_t digits = name.find_last_not_of("0123456789") + 1;
    if (name.starts_with("SV_") && !name.starts_with("SV_TARGET") && !contains(name, "DISTANCE"))
        return name.substr(0, digits);
    return digits == name.size() ? name + '0' : name;
}

} // namespace passlens::stepper
