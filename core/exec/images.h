// The textures, storage images and typed buffers of one run.
#pragma once

#include "core/exec/inputs.h"
#include "core/exec/outputs.h"

namespace passlens::stepper {

/// The width, height and depth of an image that no file is given for.
inline constexpr std::uint32_t kImageSize = 256;

/// The registers of an operation on an image, in order. They are floats in a sample, but for offsets and the form.
namespace image_operand {
enum : std::uint8_t {
    Coordinates = 0, ///< The layer follows the last axis.
    Offsets = 4,
    Level = 7,
    Reference = 8,
    Form = 9, ///< An `ImageDimension`, with the bits below.
    Count = 10,
};
inline constexpr std::uint32_t kDimensionBits = 3;
inline constexpr std::uint32_t kCompares = 4;
inline constexpr std::uint32_t kGathers = 8;
inline constexpr std::uint32_t kCornerShift = 4;
} // namespace image_operand

enum class ImageExtent : std::uint8_t { Width, Height, Depth, Layers, Cubes, Levels };

class Images {
public:
    /// Both must outlive this.
    Images(const Executable& executable, const Inputs& inputs) : executable_(executable), inputs_(inputs) {}

    /// For an operation from `Sample` to `ImageSize`, with the registers of the invocation.
    Cell perform(const Operation& operation, Address handle, const Cell* registers);
    /// What tells one channel of one texel from all other memory, for a `Fetch` or a `Write`.
    static std::uint64_t placeOf(const Operation& operation, Address handle, const Cell* registers);
    void addOutputs(Outputs& outputs) const;

private:
    using Texel = std::array<std::int64_t, 5>; // Three coordinates, a level and a channel.

    struct Image {
        std::string name;
        const Texture* texture = nullptr;
        Hash digest = 0;
        std::array<std::optional<Number>, 4> colour; ///< Where the user has given one.
        std::map<Texel, std::pair<Cell, Numeric>> written;
    };

    Image& imageOf(Address handle);
    static Texel texelOf(const Operation& operation, const Cell* operands);
    /// Between 0 and 1: a smooth function of the coordinates that differs from image to image.
    static double seeded(const Image& image, const std::array<double, 4>& at, std::uint32_t channel);
    static double sample(const Image& image, const Cell* operands, std::uint32_t channel);
    static Cell fetch(const Image& image, const Operation& operation, const Cell* operands);
    static Cell scaled(const Image& image, const Operation& operation, double value);

    const Executable& executable_;
    const Inputs& inputs_;
    std::map<std::pair<std::uint32_t, std::uint32_t>, Image> images_;
};

} // namespace passlens::stepper
