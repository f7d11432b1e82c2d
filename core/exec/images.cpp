#include "core/exec/images.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <span>

namespace passlens::stepper {
namespace {

using Code = Operation::Code;
namespace operand = image_operand;

double floatIn(const Cell& cell) {
    return Number{kFloat, cell.bits}.value();
}

ImageDimension dimensionOf(const Cell* operands) {
    return static_cast<ImageDimension>(operands[operand::Form].bits & operand::kDimensionBits);
}

/// `result`, as defined and as well modelled as the operands that it was made from.
Cell restingOn(std::span<const Cell> operands, Cell result) {
    for (const Cell& each : operands) {
        if (!each.isDefined())
            return kUndefined;
        result.mark(each.unmodelled);
    }
    return result;
}

std::array<std::int64_t, 3> sizeOf(const Texture* texture) {
    return texture == nullptr ? std::array<std::int64_t, 3>{kImageSize, kImageSize, kImageSize}
                              : texture->levels.front().size;
}

std::uint64_t extentOf(const Texture* texture, ImageExtent extent, std::uint64_t level) {
    const std::array<std::int64_t, 3> size = sizeOf(texture);
    if (extent == ImageExtent::Levels)
        return texture == nullptr ? std::bit_width(kImageSize) : texture->levels.size();
    if (extent >= ImageExtent::Layers)
        return size[2] / (extent == ImageExtent::Cubes && texture != nullptr ? 6 : 1);
    return std::max<std::uint64_t>(size.at(static_cast<std::size_t>(extent)) >> std::min<std::uint64_t>(level, 32), 1);
}

/// The logarithm of the longer of the two gradients, in texels.
double levelOfDetail(const Texture* texture, const Cell* operands, const Cell* gradients) {
    constexpr double kSmallStep = 1e-4;
    const std::array<std::int64_t, 3> size = sizeOf(texture);
    const std::array<double, 3> at{floatIn(operands[0]), floatIn(operands[1]), floatIn(operands[2])};
    double longest = 0;
    for (const Cell* gradient : {gradients, gradients + 3}) {
        std::array<double, 3> step{floatIn(gradient[0]), floatIn(gradient[1]), floatIn(gradient[2])};
        if (dimensionOf(operands) == ImageDimension::Cube) {
            const CubePoint from = pointOnCube(at);
            const CubePoint to = pointOnCube(
                {at[0] + (kSmallStep * step[0]), at[1] + (kSmallStep * step[1]), at[2] + (kSmallStep * step[2])},
                from.face);
            step = {(to.s - from.s) / kSmallStep, (to.t - from.t) / kSmallStep, 0};
        }
        longest = std::max(longest, std::hypot(step[0] * size[0], step[1] * size[1], step[2] * size[2]));
    }
    return std::log2(longest);
}

} // namespace

Images::Image& Images::imageOf(Address handle) {
    const auto [known, isNew] = images_.try_emplace({handle.object, handle.binding});
    Image& image = known->second;
    if (!isNew)
        return image;
    const Object& object = executable_.objects[handle.object];
    const bool isOneOfMany = executable_.shapes[object.shape].kind == Shape::Kind::Bindings;
    image.name = isOneOfMany ? concat(object.name, '[', handle.binding, ']') : object.name;
    image.digest = inputs_.digestOf(image.name);
    if (const auto file = inputs_.textures.find(image.name); file != inputs_.textures.end())
        image.texture = file->second.get();
    for (std::size_t channel = 0; channel < image.colour.size(); ++channel)
        image.colour.at(channel) = inputs_.given(concat(image.name, '[', channel, ']'), {Numeric::Kind::Float, 64});
    return image;
}

double Images::seeded(const Image& image, const std::array<double, 4>& at, std::uint32_t channel) {
    if (const std::optional<Number>& colour = image.colour.at(channel % 4))
        return colour->value();
    Hash digest = mix(image.digest, channel);
    double angle = static_cast<double>(digest % 628) / 100;
    for (const double coordinate : at) {
        digest = mix(digest, 0);
        angle += coordinate * (1 + (static_cast<double>(digest % 16) / 8));
    }
    return 0.5 + (0.49 * std::sin(angle));
}

double Images::sample(const Image& image, const Cell* operands, std::uint32_t channel) {
    const std::uint64_t form = operands[operand::Form].bits;
    Lookup lookup{.dimension = dimensionOf(operands), .level = floatIn(operands[operand::Level]), .channel = channel};
    std::transform(operands, operands + lookup.coordinates.size(), lookup.coordinates.begin(), floatIn);
    for (std::size_t axis = 0; axis < lookup.offset.size(); ++axis)
        lookup.offset.at(axis) = signExtended(operands[operand::Offsets + axis].bits, 32);
    if ((form & operand::kGathers) != 0)
        lookup.corner = form >> operand::kCornerShift;
    if ((form & operand::kCompares) != 0)
        lookup.reference = floatIn(operands[operand::Reference]);
    if (image.texture != nullptr)
        return image.texture->sample(lookup);
    // Nothing here jumps, so that a rounding error in a coordinate cannot change the result much.
    std::array<double, 4> at = lookup.coordinates;
    for (std::size_t axis = 0; axis < lookup.offset.size(); ++axis)
        at.at(axis) += static_cast<double>(lookup.offset.at(axis)) / kImageSize;
    if (const std::optional<std::uint32_t>& corner = lookup.corner) {
        at[0] += (*corner == 1 || *corner == 2 ? 0.5 : -0.5) / kImageSize;
        at[1] += (*corner < 2 ? 0.5 : -0.5) / kImageSize;
    }
    const double value = seeded(image, at, channel);
    return lookup.reference ? std::clamp(value - *lookup.reference + 0.5, 0.0, 1.0) : value;
}

Images::Texel Images::texelOf(const Operation& operation, const Cell* operands) {
    Texel texel{0, 0, 0, signExtended(operands[operand::Level].bits, 32), operation.detail % 4};
    for (std::size_t axis = 0; axis < 3; ++axis)
        texel.at(axis) = signExtended(operands[axis].bits + operands[operand::Offsets + axis].bits, 32);
    return texel;
}

std::uint64_t Images::placeOf(const Operation& operation, Address handle, const Cell* registers) {
    const Texel texel = texelOf(operation, registers + operation.b);
    return hashOf(handle.bits(), texel[0], texel[1], texel[2], texel[3], texel[4]);
}

Cell Images::scaled(const Image& image, const Operation& operation, double value) {
    constexpr double kSeededIntegers = 4;
    if (operation.type.kind != Numeric::Kind::Float && image.texture != nullptr)
        value = std::round(value * image.texture->integerScale);
    else if (operation.type.kind != Numeric::Kind::Float && !image.colour.at(operation.detail % 4))
        value *= kSeededIntegers;
    // DXIL's integers have no sign.
    const bool isNegative = operation.type.kind == Numeric::Kind::Unsigned && value < 0;
    return defined(
        Number::of({isNegative ? Numeric::Kind::Signed : operation.type.kind, operation.type.bits}, value).bits);
}

Cell Images::fetch(const Image& image, const Operation& operation, const Cell* operands) {
    constexpr double kTexelsPerUnit = 16;
    const Texel texel = texelOf(operation, operands);
    if (const auto known = image.written.find(texel); known != image.written.end()) {
        auto [cell, type] = known->second;
        cell.bits = type.bits == operation.type.bits ? cell.bits
                                                     : Number::of(operation.type, Number{type, cell.bits}.value()).bits;
        return cell;
    }
    const auto [x, y, z, level, channel] = texel;
    if (image.texture == nullptr)
        return scaled(image, operation,
                      seeded(image, {x / kTexelsPerUnit, y / kTexelsPerUnit, z / kTexelsPerUnit, 0}, channel));
    // The layer of a one-dimensional array is its second coordinate.
    const bool isRow = dimensionOf(operands) == ImageDimension::OneD;
    return scaled(image, operation, image.texture->fetch(level, {x, isRow ? 0 : y, isRow ? y : z}, channel));
}

Cell Images::perform(const Operation& operation, Address handle, const Cell* registers) {
    Image& image = imageOf(handle);
    const Cell* const operands = registers + operation.b;
    if (operation.code == Code::ImageSize)
        return restingOn({operands, 1},
                         defined(extentOf(image.texture, static_cast<ImageExtent>(operation.detail), operands->bits)));
    const Cell* const third = registers + operation.c;
    if (operation.code == Code::LevelOfDetail)
        return restingOn({third, 6}, defined(Number::of(kFloat, levelOfDetail(image.texture, operands, third)).bits));
    // All levels of a seeded image are alike.
    const bool hasLevels = image.texture != nullptr && image.texture->levels.size() > 1;
    const std::span<const Cell> place(operands, operand::Level + (hasLevels ? 1 : 0));
    if (operation.code == Code::Sample)
        return restingOn(place, restingOn({operands + operand::Reference, 1},
                                          scaled(image, operation, sample(image, operands, operation.detail))));
    if (operation.code == Code::Write && restingOn(place, defined(0)).isDefined())
        image.written[texelOf(operation, operands)] = {restingOn(place, *third), operation.type};
    return restingOn(place, fetch(image, operation, operands));
}

void Images::addOutputs(Outputs& outputs) const {
    for (const auto& [handle, image] : images_) {
        for (const auto& [texel, content] : image.written) {
            std::vector<std::string> place{concat(texel[0]), concat(texel[1]), concat(texel[2])};
            while (place.size() > 1 && place.back() == "0")
                place.pop_back();
            outputs[concat(image.name, '[', join(place, ", "), "].", "xyzw"[texel[4]])] =
                Output::of(content.first, content.second);
        }
    }
}

} // namespace passlens::stepper
