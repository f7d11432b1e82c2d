#include "core/device/device.h"

#include "core/model/basics.h"

#include <algorithm>
#include <stdexcept>

namespace passlens::device {
namespace {

template <typename Item, typename Function, typename... Arguments>
std::vector<Item> listOf(Function function, Arguments... arguments) {
    std::uint32_t size = 0;
    function(arguments..., &size, nullptr);
    std::vector<Item> items(size);
    function(arguments..., &size, items.data());
    return items;
}

} // namespace

void require(VkResult result) {
    if (result != VK_SUCCESS)
        throw std::runtime_error(concat("the Vulkan device refuses it (VkResult ", static_cast<int>(result),
                                        "), as it may a module that is invalid or not legalised"));
}

Device::Device() {
    const VkApplicationInfo application{
        .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .pApplicationName = "PassLens", .apiVersion = VK_API_VERSION_1_3};
    const VkInstanceCreateInfo instanceInfo{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                            .pApplicationInfo = &application};
    VkInstance instance{};
    const auto all = vkCreateInstance(&instanceInfo, nullptr, &instance) == VK_SUCCESS
                         ? listOf<VkPhysicalDevice>(vkEnumeratePhysicalDevices, instance)
                         : std::vector<VkPhysicalDevice>{};
    if (all.empty())
        throw std::runtime_error("there is no Vulkan device; Mesa's lavapipe is one that needs no GPU");
    physical_ = all.front();
    const auto families = listOf<VkQueueFamilyProperties>(vkGetPhysicalDeviceQueueFamilyProperties, physical_);
    while (family_ + 1 < families.size() && (families[family_].queueFlags & VK_QUEUE_GRAPHICS_BIT) == 0)
        ++family_;
    VkPhysicalDeviceProperties properties{};
    vkGetPhysicalDeviceProperties(physical_, &properties);
    const auto since = [&](std::uint32_t version, void* features) {
        return properties.apiVersion >= version ? features : nullptr;
    };
    VkPhysicalDeviceVulkan13Features third{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES};
    VkPhysicalDeviceVulkan12Features second{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
                                            since(VK_API_VERSION_1_3, &third)};
    VkPhysicalDeviceVulkan11Features first{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES, &second};
    VkPhysicalDeviceFeatures2 features{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, since(VK_API_VERSION_1_2, &first)};
    vkGetPhysicalDeviceFeatures2(physical_, &features);
    // These would tie the capture to one kind of device.
    second.bufferDeviceAddress = second.bufferDeviceAddressCaptureReplay = second.bufferDeviceAddressMultiDevice =
        VK_FALSE;
    const char* const extension = VK_KHR_SHADER_NON_SEMANTIC_INFO_EXTENSION_NAME;
    const bool hasExtension =
        std::ranges::count(listOf<VkExtensionProperties>(vkEnumerateDeviceExtensionProperties, physical_, nullptr),
                           std::string_view(extension), &VkExtensionProperties::extensionName) > 0;
    const float priority = 1;
    const VkDeviceQueueCreateInfo queue{VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, family_, 1, &priority};
    const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                  .pNext = &features,
                                  .queueCreateInfoCount = 1,
                                  .pQueueCreateInfos = &queue,
                                  .enabledExtensionCount = hasExtension ? 1U : 0U,
                                  .ppEnabledExtensionNames = &extension};
    require(vkCreateDevice(physical_, &info, nullptr, &handle));
}

VkDeviceMemory Device::allocate(const VkMemoryRequirements& needs, VkMemoryPropertyFlags wanted) const {
    VkPhysicalDeviceMemoryProperties memory{};
    vkGetPhysicalDeviceMemoryProperties(physical_, &memory);
    std::uint32_t type = 0;
    while (type + 1 < memory.memoryTypeCount &&
           ((needs.memoryTypeBits >> type & 1U) == 0 || (memory.memoryTypes[type].propertyFlags & wanted) != wanted))
        ++type;
    return create(vkAllocateMemory,
                  VkMemoryAllocateInfo{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, needs.size, type});
}

VkBuffer Device::makeBuffer(std::string_view content, VkBufferUsageFlags usage) const {
    VkBuffer buffer = create(vkCreateBuffer, VkBufferCreateInfo{VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, nullptr, 0,
                                                                content.size(), usage, VK_SHARING_MODE_EXCLUSIVE});
    VkMemoryRequirements needs{};
    vkGetBufferMemoryRequirements(handle, buffer, &needs);
    VkDeviceMemory memory = allocate(needs, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
    void* mapped = nullptr;
    require(vkBindBufferMemory(handle, buffer, memory, 0));
    require(vkMapMemory(handle, memory, 0, VK_WHOLE_SIZE, 0, &mapped));
    std::ranges::copy(content, static_cast<char*>(mapped));
    vkUnmapMemory(handle, memory);
    return buffer;
}

VkImage Device::makeImage(const VkImageCreateInfo& info, VkImageAspectFlags aspect, VkCommandBuffer commands) const {
    VkImage image = create(vkCreateImage, info);
    VkMemoryRequirements needs{};
    vkGetImageMemoryRequirements(handle, image, &needs);
    require(vkBindImageMemory(handle, image, allocate(needs, 0), 0));
    const VkImageMemoryBarrier transition{VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                          nullptr,
                                          0,
                                          VK_ACCESS_MEMORY_WRITE_BIT,
                                          VK_IMAGE_LAYOUT_UNDEFINED,
                                          VK_IMAGE_LAYOUT_GENERAL,
                                          VK_QUEUE_FAMILY_IGNORED,
                                          VK_QUEUE_FAMILY_IGNORED,
                                          image,
                                          {aspect, 0, info.mipLevels, 0, info.arrayLayers}};
    addBarrier(commands, &transition);
    return image;
}

VkCommandBuffer Device::begin() const {
    const VkCommandBufferAllocateInfo info{
        VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr,
        create(vkCreateCommandPool,
               VkCommandPoolCreateInfo{VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr, 0, family_}),
        VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
    VkCommandBuffer commands{};
    require(vkAllocateCommandBuffers(handle, &info, &commands));
    const VkCommandBufferBeginInfo start{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    require(vkBeginCommandBuffer(commands, &start));
    return commands;
}

void Device::submit(VkCommandBuffer commands) const {
    addBarrier(commands);
    require(vkEndCommandBuffer(commands));
    VkQueue queue{};
    vkGetDeviceQueue(handle, family_, 0, &queue);
    const VkSubmitInfo work{
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands};
    require(vkQueueSubmit(queue, 1, &work, nullptr));
    require(vkQueueWaitIdle(queue));
}

void addBarrier(VkCommandBuffer commands, const VkImageMemoryBarrier* image) {
    const VkMemoryBarrier all{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, VK_ACCESS_MEMORY_WRITE_BIT,
                              VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 1, &all,
                         0, nullptr, image == nullptr ? 0 : 1, image);
}

} // namespace passlens::device
