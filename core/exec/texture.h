// An image that the user has given, with the state of the sampler that reads it.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

namespace passlens::stepper {

enum class ImageDimension : std::uint8_t { OneD, TwoD, ThreeD, Cube };

constexpr std::size_t axesOf(ImageDimension dimension) {
    return dimension == ImageDimension::Cube ? 3 : static_cast<std::size_t>(dimension) + 1;
}

/// Four channels for each texel, by rows from the top. The faces of a cube and the slices of a volume are layers.
struct TextureLevel {
    std::array<std::int64_t, 3> size{1, 1, 1};
    std::vector<float> texels;
};

/// Where and how one channel is sampled.
struct Lookup {
    ImageDimension dimension = ImageDimension::TwoD;
    std::array<double, 4> coordinates{}; ///< The layer follows the last axis.
    std::array<std::int64_t, 3> offset{};
    double level = 0;
    std::optional<std::uint32_t> corner; ///< Of a gather, in the order of its result.
    std::optional<double> reference;     ///< Of a comparison.
    std::uint32_t channel = 0;
};

struct Texture {
    enum class Wrap : std::uint8_t { Repeat, Mirror, Clamp, Border };
    enum class Comparison : std::uint8_t { LessOrEqual, Less, GreaterOrEqual, Greater };

    std::vector<TextureLevel> levels; ///< Never empty.
    double integerScale = 1;          ///< What a channel of 1.0 is in an image of integers.
    bool isLinear = true;             ///< Within a level, and between two.
    Wrap wrap = Wrap::Repeat;
    Comparison comparison = Comparison::LessOrEqual;

    /// 0 outside the image, as robust access has it.
    [[nodiscard]] double fetch(std::int64_t level, const std::array<std::int64_t, 3>& at, std::uint32_t channel) const;
    [[nodiscard]] double sample(const Lookup& lookup) const;
};

/// The face of a cube that a direction meets, and the place on it from 0 to 1. With `face`, that face's plane.
struct CubePoint {
    int face = 0;
    double s = 0;
    double t = 0;
};
CubePoint pointOnCube(const std::array<double, 3>& direction, std::optional<int> face = {});

} // namespace passlens::stepper
