// Texel selection and filtering, as in the chapter "Image Operations" of Vulkan's specification.
#include "core/exec/texture.h"

#include <algorithm>
#include <cmath>

namespace passlens::stepper {
namespace {

using Place = std::array<std::int64_t, 3>;

constexpr int kFaces = 6;

/// For each face, the axis and the sign that s and t follow.
constexpr std::array<std::array<int, 4>, kFaces> kFaceAxes{
    {{2, -1, 1, -1}, {2, 1, 1, -1}, {0, 1, 2, 1}, {0, 1, 2, -1}, {0, 1, 1, -1}, {0, -1, 1, -1}}};

std::int64_t wholePart(double number) {
    constexpr double kFar = 1e15;
    return std::isnan(number) ? 0 : static_cast<std::int64_t>(std::floor(std::clamp(number, -kFar, kFar)));
}

std::int64_t wrapped(std::int64_t at, std::int64_t size, Texture::Wrap wrap) {
    const std::int64_t inTwo = ((at % (2 * size)) + (2 * size)) % (2 * size);
    if (wrap == Texture::Wrap::Repeat)
        return inTwo % size;
    if (wrap == Texture::Wrap::Mirror)
        return inTwo < size ? inTwo : (2 * size) - 1 - inTwo;
    return wrap == Texture::Wrap::Clamp ? std::clamp<std::int64_t>(at, 0, size - 1) : at;
}

/// A texel past the edge of a face is on the face beside it.
Place acrossEdge(const Place& at, std::int64_t size) {
    const auto face = static_cast<int>(at[2] % kFaces);
    const auto& [sAxis, sSign, tAxis, tSign] = kFaceAxes.at(face);
    const auto centre = [size](std::int64_t texel) { return (static_cast<double>((2 * texel) + 1) / size) - 1; };
    std::array<double, 3> direction{};
    direction.at(face / 2) = face % 2 == 0 ? 1 : -1;
    direction.at(sAxis) = sSign * centre(at[0]);
    direction.at(tAxis) = tSign * centre(at[1]);
    const CubePoint point = pointOnCube(direction);
    const auto texel = [size](double place) { return std::clamp<std::int64_t>(wholePart(place * size), 0, size - 1); };
    return {texel(point.s), texel(point.t), at[2] - face + point.face};
}

double texelAt(const Texture& texture, const Lookup& lookup, std::int64_t level, Place at) {
    const Place& size = texture.levels[level].size;
    if (lookup.dimension == ImageDimension::Cube)
        at = acrossEdge(at, size[0]);
    else
        for (std::size_t axis = 0; axis < axesOf(lookup.dimension); ++axis)
            at.at(axis) = wrapped(at.at(axis), size.at(axis), texture.wrap);
    const double value = texture.fetch(level, at, lookup.channel);
    if (!lookup.reference)
        return value;
    const double reference = *lookup.reference;
    const std::array passes{reference <= value, reference<value, reference >= value, reference> value};
    return passes.at(static_cast<std::size_t>(texture.comparison)) ? 1 : 0;
}

double sampleLevel(const Texture& texture, const Lookup& lookup, std::int64_t level) {
    const Place& size = texture.levels[level].size;
    const bool isCube = lookup.dimension == ImageDimension::Cube;
    const std::size_t axes = isCube ? 2 : axesOf(lookup.dimension);
    std::array<double, 4> at = lookup.coordinates;
    const std::int64_t layers = std::max<std::int64_t>(size[2] / (isCube ? kFaces : 1), 1);
    Place first{0, 0,
                std::clamp<std::int64_t>(wholePart(std::nearbyint(at.at(axesOf(lookup.dimension)))), 0, layers - 1)};
    if (isCube) {
        const CubePoint point = pointOnCube({at[0], at[1], at[2]});
        at = {point.s, point.t};
        first[2] = (first[2] * kFaces) + point.face;
    }
    const bool blends = texture.isLinear || lookup.corner;
    std::array<double, 3> share{};
    for (std::size_t axis = 0; axis < axes; ++axis) {
        const double place = (at.at(axis) * static_cast<double>(size.at(axis))) - (blends ? 0.5 : 0);
        first.at(axis) = wholePart(place) + lookup.offset.at(axis);
        share.at(axis) = blends && std::isfinite(place) ? place - std::floor(place) : 0;
    }
    if (const std::optional<std::uint32_t>& corner = lookup.corner)
        share = {*corner == 1 || *corner == 2 ? 1.0 : 0.0, *corner < 2 ? 1.0 : 0.0, 0};
    double sum = 0;
    for (unsigned corner = 0; corner < 1U << axes; ++corner) {
        Place texel = first;
        double weight = 1;
        for (std::size_t axis = 0; axis < axes; ++axis) {
            const bool isFar = (corner >> axis & 1U) != 0;
            texel.at(axis) += isFar ? 1 : 0;
            weight *= isFar ? share.at(axis) : 1 - share.at(axis);
        }
        sum += weight == 0 ? 0 : weight * texelAt(texture, lookup, level, texel);
    }
    return sum;
}

} // namespace

CubePoint pointOnCube(const std::array<double, 3>& direction, std::optional<int> face) {
    int major = 2;
    for (const int axis : {1, 0})
        major = std::abs(direction.at(axis)) > std::abs(direction.at(major)) ? axis : major;
    const int chosen = face.value_or((2 * major) + (direction.at(major) < 0 ? 1 : 0));
    const auto& [sAxis, sSign, tAxis, tSign] = kFaceAxes.at(chosen);
    const double reach = 2 * std::abs(direction.at(chosen / 2));
    return {chosen, (sSign * direction.at(sAxis) / reach) + 0.5, (tSign * direction.at(tAxis) / reach) + 0.5};
}

double Texture::fetch(std::int64_t level, const Place& at, std::uint32_t channel) const {
    if (level < 0 || level >= std::ssize(levels))
        return 0;
    const auto& [size, texels] = levels[level];
    for (std::size_t axis = 0; axis < size.size(); ++axis)
        if (at.at(axis) < 0 || at.at(axis) >= size.at(axis))
            return 0;
    return texels[(4 * ((((at[2] * size[1]) + at[1]) * size[0]) + at[0])) + (channel % 4)];
}

double Texture::sample(const Lookup& lookup) const {
    const double level = std::fmin(std::fmax(lookup.level, 0), static_cast<double>(levels.size() - 1));
    if (!isLinear || lookup.corner)
        return sampleLevel(*this, lookup, wholePart(std::ceil(level + 0.5)) - 1);
    const double share = level - std::floor(level);
    const double finer = sampleLevel(*this, lookup, wholePart(level));
    return share == 0 ? finer : std::lerp(finer, sampleLevel(*this, lookup, wholePart(level) + 1), share);
}

} // namespace passlens::stepper
