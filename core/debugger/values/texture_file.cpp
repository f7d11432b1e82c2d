#include "core/debugger/values/texture_file.h"

#include "core/model/keywords.h"
#include "core/support/files.h"
#include "core/support/scratch_folder.h"

#include <stb_image.h>
#include <tinyexr.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <memory>

namespace passlens::stepper {
namespace {

constexpr int kChannels = 4;
constexpr std::int64_t kMostTexels = std::int64_t{1} << 25U;

struct Picture {
    TextureLevel level;
    double integerScale = 1;
};

std::string extensionOf(const std::string& path) {
    return lowered(std::filesystem::path(path).extension().string());
}

void requireRoom(const std::string& path, double texels) {
    if (texels > kMostTexels)
        throw UserError(path, concat("a texture may have at most ", kMostTexels, " texels, such as 8192 by 4096"));
}

template <typename Channel>
TextureLevel levelOf(const std::string& path, Channel* channels, int width, int height, float scale) {
    const std::unique_ptr<Channel, decltype(&std::free)> owner(channels, std::free);
    if (width <= 0 || height <= 0)
        throw UserError(path, "this image has no texels");
    TextureLevel level{{width, height, 1}, {channels, channels + (std::int64_t{width} * height * kChannels)}};
    for (float& channel : level.texels)
        channel /= scale;
    return level;
}

Picture readExr(const std::string& path, const unsigned char* bytes, std::size_t size) {
    EXRVersion version;
    EXRHeader header;
    InitEXRHeader(&header);
    const char* cause = nullptr;
    const bool hasHeader = ParseEXRVersionFromMemory(&version, bytes, size) == TINYEXR_SUCCESS &&
                           ParseEXRHeaderFromMemory(&header, &version, bytes, size, &cause) == TINYEXR_SUCCESS;
    const EXRBox2i box = header.data_window;
    FreeEXRHeader(&header);
    if (hasHeader)
        requireRoom(path, (1.0 + box.max_x - box.min_x) * (1.0 + box.max_y - box.min_y));
    float* channels = nullptr;
    int width = 0;
    int height = 0;
    if (hasHeader && LoadEXRFromMemory(&channels, &width, &height, bytes, size, &cause) == TINYEXR_SUCCESS)
        return {levelOf(path, channels, width, height, 1)};
    const std::string message =
        concat("this OpenEXR image cannot be read: ", cause == nullptr ? "it has no header" : trimmed(cause));
    FreeEXRErrorMessage(cause);
    throw UserError(path, message);
}

Picture readPicture(const std::string& path) {
    const std::string content = readBytes(path);
    const auto* const bytes = reinterpret_cast<const unsigned char*>(content.data());
    if (extensionOf(path) == ".exr")
        return readExr(path, bytes, content.size());
    int width = 0;
    int height = 0;
    const int size = count(content);
    if (stbi_info_from_memory(bytes, size, &width, &height, nullptr) != 0)
        requireRoom(path, static_cast<double>(width) * height);
    if (stbi_is_hdr_from_memory(bytes, size) != 0) {
        if (float* const channels = stbi_loadf_from_memory(bytes, size, &width, &height, nullptr, kChannels))
            return {levelOf(path, channels, width, height, 1)};
    } else if (stbi_us* const channels = stbi_load_16_from_memory(bytes, size, &width, &height, nullptr, kChannels)) {
        return {levelOf(path, channels, width, height, UINT16_MAX),
                stbi_is_16_bit_from_memory(bytes, size) != 0 ? double{UINT16_MAX} : double{UINT8_MAX}};
    }
    throw UserError(path, concat("this image cannot be read: ", stbi_failure_reason()));
}

void decodeSrgb(TextureLevel& level) {
    for (std::size_t at = 0; at < level.texels.size(); ++at)
        if (float& channel = level.texels[at]; at % kChannels != 3)
            channel = channel <= 0.04045F ? channel / 12.92F : std::pow((channel + 0.055F) / 1.055F, 2.4F);
}

std::array<std::int64_t, 3> halved(std::array<std::int64_t, 3> size, bool isVolume) {
    for (std::size_t axis = 0; axis < (isVolume ? 3U : 2U); ++axis)
        size.at(axis) = std::max<std::int64_t>(size.at(axis) / 2, 1);
    return size;
}

/// As a linear blit makes it: for an even size, the mean of each four texels.
TextureLevel nextLevel(const Texture& finer, bool isVolume) {
    TextureLevel level{halved(finer.levels.front().size, isVolume)};
    const auto [width, height, depth] = level.size;
    const auto centre = [](std::int64_t at, std::int64_t size) { return (static_cast<double>(at) + 0.5) / size; };
    for (std::int64_t texel = 0; texel < width * height * depth; ++texel) {
        const std::int64_t layer = texel / (width * height);
        Lookup lookup{isVolume ? ImageDimension::ThreeD : ImageDimension::TwoD,
                      {centre(texel % width, width), centre(texel / width % height, height),
                       isVolume ? centre(layer, depth) : static_cast<double>(layer)}};
        for (; lookup.channel < kChannels; ++lookup.channel)
            level.texels.push_back(static_cast<float>(finer.sample(lookup)));
    }
    return level;
}

} // namespace

bool isImageFile(const std::string& path) {
    return isAmong(extensionOf(path), " .png .exr .hdr ");
}

std::string exrOf(const TextureLevel& level, std::int64_t layer) {
    const auto [width, height, layers] = level.size;
    const ScratchFolder folder;
    const std::string path = folder.path() + "/layer.exr";
    if (SaveEXR(&level.texels.at(layer * width * height * kChannels), static_cast<int>(width), static_cast<int>(height),
                kChannels, 0, path.c_str(), nullptr) != TINYEXR_SUCCESS)
        throw UserError(path, "a texture could not be written here");
    return peekBytes(path);
}

Texture readTexture(const TextureFiles& files) {
    Texture texture;
    for (const std::vector<std::string>& layers : files.levels) {
        std::optional<std::array<std::int64_t, 3>> size;
        if (!texture.levels.empty())
            size = halved(texture.levels.back().size, files.isVolume);
        TextureLevel& level = texture.levels.emplace_back();
        for (const std::string& path : layers) {
            Picture picture = readPicture(path);
            picture.level.size[2] = count(layers);
            level.size = size.value_or(picture.level.size);
            size = level.size;
            if (picture.level.size != level.size)
                throw UserError(path, concat("this image must be one of ", level.size[2], " that are ", level.size[0],
                                             " by ", level.size[1], ", to fit the rest of its texture"));
            requireRoom(path, static_cast<double>(level.size[0] * level.size[1] * level.size[2]));
            if (files.isSrgb)
                decodeSrgb(picture.level);
            level.texels.insert(level.texels.end(), picture.level.texels.begin(), picture.level.texels.end());
            texture.integerScale = picture.integerScale;
        }
    }
    while (files.levels.size() == 1 && texture.levels.size() < files.mostLevels &&
           halved(texture.levels.back().size, files.isVolume) != texture.levels.back().size) {
        Texture finer{.wrap = Texture::Wrap::Clamp};
        finer.levels.push_back(std::move(texture.levels.back()));
        TextureLevel coarser = nextLevel(finer, files.isVolume);
        texture.levels.back() = std::move(finer.levels.front());
        texture.levels.push_back(std::move(coarser));
    }
    return texture;
}

} // namespace passlens::stepper
