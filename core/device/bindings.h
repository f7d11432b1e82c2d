// The descriptors that a module declares.
#pragma once

#include "core/formats/spirv/module.h"

#include <vulkan/vulkan.h>

namespace passlens::device {

struct Binding {
    std::uint32_t set = 0;
    std::uint32_t number = 0;
    std::uint32_t count = 1;
    VkDescriptorType type = VK_DESCRIPTOR_TYPE_SAMPLER;
    // Of an image or a texel buffer. Its format has floats or integers of 32 bits.
    VkImageViewType view = VK_IMAGE_VIEW_TYPE_2D;
    VkFormat format = VK_FORMAT_R32G32B32A32_SFLOAT;
    std::uint32_t channels = 4;
    bool isInteger = false;

    [[nodiscard]] std::string slot() const { return concat("set", set, "_binding", number); }
};

/// Throws for one that PassLens cannot fill.
std::vector<Binding> bindingsOf(const spirv::Module& module);

} // namespace passlens::device
