// Textures from PNG, OpenEXR and Radiance files. All throw a `UserError`.
#pragma once

#include "core/exec/texture.h"

#include <string>

namespace passlens::stepper {

struct TextureFiles {
    /// For each level that is given, its layers, faces or slices.
    std::vector<std::vector<std::string>> levels;
    std::size_t mostLevels = SIZE_MAX; ///< Where only the first is given, the others are averaged from it.
    bool isVolume = false;
    bool isSrgb = false;
};

/// By its extension.
bool isImageFile(const std::string& path);
Texture readTexture(const TextureFiles& files);
/// One layer, as an OpenEXR file of floats.
std::string exrOf(const TextureLevel& level, std::int64_t layer);

} // namespace passlens::stepper
