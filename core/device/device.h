// The first Vulkan device, with all its features, and one command buffer. Nothing is destroyed: the process is short.
#pragma once

#include <vulkan/vulkan.h>

#include <string_view>

namespace passlens::device {

/// Throws unless it is a success.
void require(VkResult result);

class Device {
public:
    Device();

    VkDevice handle{};

    template <typename Info, typename Handle>
    Handle create(VkResult (*function)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*),
                  const Info& info) const {
        Handle made{};
        require(function(handle, &info, nullptr, &made));
        return made;
    }
    [[nodiscard]] VkBuffer makeBuffer(std::string_view content, VkBufferUsageFlags usage) const;
    /// It is left in the general layout by `commands`.
    [[nodiscard]] VkImage makeImage(const VkImageCreateInfo& info, VkImageAspectFlags aspect,
                                    VkCommandBuffer commands) const;
    [[nodiscard]] VkCommandBuffer begin() const;
    /// Waits until it has run.
    void submit(VkCommandBuffer commands) const;

private:
    [[nodiscard]] VkDeviceMemory allocate(const VkMemoryRequirements& needs, VkMemoryPropertyFlags wanted) const;

    VkPhysicalDevice physical_{};
    std::uint32_t family_ = 0;
};

/// Makes all that was written visible to all that follows.
void addBarrier(VkCommandBuffer commands, const VkImageMemoryBarrier* image = nullptr);

} // namespace passlens::device
