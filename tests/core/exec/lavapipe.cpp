#include "tests/core/exec/lavapipe.h"

#include <vulkan/vulkan.h>

#include <algorithm>
#include <cstring>
#include <stdexcept>
#include <vector>

namespace passlens::test {
namespace {

void require(VkResult result) {
    if (result != VK_SUCCESS)
        throw std::runtime_error("Vulkan failed with " + std::to_string(result));
}

/// Nothing is destroyed, since each test is a process of its own.
template <typename Info, typename Handle>
Handle create(VkResult (*function)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*), VkDevice device,
              const Info& info) {
    Handle handle{};
    require(function(device, &info, nullptr, &handle));
    return handle;
}

VkDevice openLavapipe() {
    const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_3};
    const VkInstanceCreateInfo instanceInfo{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                            .pApplicationInfo = &application};
    VkInstance instance{};
    if (vkCreateInstance(&instanceInfo, nullptr, &instance) != VK_SUCCESS)
        return nullptr;
    std::uint32_t count = 16;
    std::vector<VkPhysicalDevice> all(count);
    vkEnumeratePhysicalDevices(instance, &count, all.data());
    all.resize(count);
    for (VkPhysicalDevice physical : all) {
        VkPhysicalDeviceProperties2 properties{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2};
        vkGetPhysicalDeviceProperties2(physical, &properties);
        if (std::strstr(properties.properties.deviceName, "llvmpipe") == nullptr)
            continue;
        VkPhysicalDeviceVulkan12Features newer{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES};
        VkPhysicalDeviceFeatures2 features{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, .pNext = &newer};
        vkGetPhysicalDeviceFeatures2(physical, &features);
        const float priority = 1;
        const VkDeviceQueueCreateInfo queue{
            .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueCount = 1, .pQueuePriorities = &priority};
        const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                      .pNext = &features,
                                      .queueCreateInfoCount = 1,
                                      .pQueueCreateInfos = &queue};
        VkDevice device{};
        require(vkCreateDevice(physical, &info, nullptr, &device));
        return device;
    }
    return nullptr;
}

} // namespace

std::optional<std::string> runOnLavapipe(const std::string& spirv, const std::string& buffer, std::uint32_t groups) {
    static auto* const kDevice = openLavapipe();
    if (kDevice == nullptr)
        return std::nullopt;
    VkBuffer storage = create(vkCreateBuffer, kDevice,
                              VkBufferCreateInfo{VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, nullptr, 0, buffer.size(),
                                                 VK_BUFFER_USAGE_STORAGE_BUFFER_BIT, VK_SHARING_MODE_EXCLUSIVE});
    VkDeviceMemory memory =
        create(vkAllocateMemory, kDevice,
               VkMemoryAllocateInfo{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, buffer.size()});
    void* mapped = nullptr;
    require(vkBindBufferMemory(kDevice, storage, memory, 0));
    require(vkMapMemory(kDevice, memory, 0, VK_WHOLE_SIZE, 0, &mapped));
    std::ranges::copy(buffer, static_cast<char*>(mapped));

    const VkDescriptorSetLayoutBinding binding{0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_COMPUTE_BIT};
    VkDescriptorSetLayout setLayout = create(
        vkCreateDescriptorSetLayout, kDevice,
        VkDescriptorSetLayoutCreateInfo{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr, 0, 1, &binding});
    const VkDescriptorPoolSize poolSize{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1};
    const VkDescriptorSetAllocateInfo setInfo{
        VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr,
        create(vkCreateDescriptorPool, kDevice,
               VkDescriptorPoolCreateInfo{VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, nullptr, 0, 1, 1, &poolSize}),
        1, &setLayout};
    VkDescriptorSet set{};
    require(vkAllocateDescriptorSets(kDevice, &setInfo, &set));
    const VkDescriptorBufferInfo whole{storage, 0, VK_WHOLE_SIZE};
    const VkWriteDescriptorSet write{VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, nullptr, set,   0, 0, 1,
                                     VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,      nullptr, &whole};
    vkUpdateDescriptorSets(kDevice, 1, &write, 0, nullptr);

    VkPipelineLayout layout =
        create(vkCreatePipelineLayout, kDevice,
               VkPipelineLayoutCreateInfo{VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, 1, &setLayout});
    VkShaderModule shader =
        create(vkCreateShaderModule, kDevice,
               VkShaderModuleCreateInfo{VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0, spirv.size(),
                                        reinterpret_cast<const std::uint32_t*>(spirv.data())});
    const VkComputePipelineCreateInfo pipelineInfo{
        VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        nullptr,
        0,
        {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, nullptr, 0, VK_SHADER_STAGE_COMPUTE_BIT, shader, "main"},
        layout};
    VkPipeline pipeline{};
    require(vkCreateComputePipelines(kDevice, nullptr, 1, &pipelineInfo, nullptr, &pipeline));

    const VkCommandBufferAllocateInfo commandInfo{
        VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr,
        create(vkCreateCommandPool, kDevice, VkCommandPoolCreateInfo{VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO}),
        VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
    VkCommandBuffer commands{};
    require(vkAllocateCommandBuffers(kDevice, &commandInfo, &commands));
    const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    require(vkBeginCommandBuffer(commands, &begin));
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout, 0, 1, &set, 0, nullptr);
    vkCmdDispatch(commands, groups, 1, 1);
    require(vkEndCommandBuffer(commands));
    VkQueue queue{};
    vkGetDeviceQueue(kDevice, 0, 0, &queue);
    const VkSubmitInfo submit{
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands};
    require(vkQueueSubmit(queue, 1, &submit, nullptr));
    require(vkQueueWaitIdle(queue));
    return std::string(static_cast<const char*>(mapped), buffer.size());
}

} // namespace passlens::test
