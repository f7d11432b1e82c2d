// For a lowering: samples, gathers, fetches and writes of images, and their sizes.
#pragma once

#include "core/exec/builder.h"
#include "core/exec/images.h"

namespace passlens::stepper {

struct ImageAccess {
    Term image;
    ImageDimension dimension = ImageDimension::TwoD;
    Terms coordinates; ///< With the layer, if it has layers.
    Terms offsets;
    /// A sample with neither a level nor gradients takes its gradients from the quad.
    std::optional<Term> level;
    std::array<Terms, 2> gradients; ///< Along x and along y.
    std::optional<Term> bias;
    std::optional<Term> leastLevel;
    std::optional<Term> reference; ///< Of a comparison.
};

/// The first channels, of this type.
Terms sample(const ImageAccess& access, Numeric type, std::size_t channels);
/// One of the four texels around the coordinates, in the order of a gather's result.
Term gather(const ImageAccess& access, Numeric type, std::uint32_t channel, std::uint32_t corner);
Terms fetch(const ImageAccess& access, Numeric type, std::size_t channels);
void writeTexel(const ImageAccess& access, std::uint32_t channel, const Term& value);
/// From the quad's gradients. Unless `isClamped`, it may lie outside the image's levels.
Term levelOfDetail(const ImageAccess& access, bool isClamped);
/// An unsigned number, at a level if one is given.
Term extentOf(const Term& image, ImageExtent extent, const Term& level = {});

} // namespace passlens::stepper
