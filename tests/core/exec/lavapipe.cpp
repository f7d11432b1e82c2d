#include "tests/core/exec/lavapipe.h"

#include <vulkan/vulkan.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <functional>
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

struct Lavapipe {
    VkDevice device{};
    std::uint32_t waveSize = 0;
};

Lavapipe openLavapipe() {
    const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_3};
    const VkInstanceCreateInfo instanceInfo{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                            .pApplicationInfo = &application};
    VkInstance instance{};
    if (vkCreateInstance(&instanceInfo, nullptr, &instance) != VK_SUCCESS)
        return {};
    std::uint32_t count = 16;
    std::vector<VkPhysicalDevice> all(count);
    vkEnumeratePhysicalDevices(instance, &count, all.data());
    all.resize(count);
    for (VkPhysicalDevice physical : all) {
        VkPhysicalDeviceSubgroupProperties waves{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES};
        VkPhysicalDeviceProperties2 properties{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                               .pNext = &waves};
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
        return {device, waves.subgroupSize};
    }
    return {};
}

const Lavapipe& lavapipe() {
    static const Lavapipe kLavapipe = openLavapipe();
    return kLavapipe;
}

VkPipelineShaderStageCreateInfo stageOf(VkShaderStageFlagBits stage, const std::string& spirv) {
    return {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
            nullptr,
            0,
            stage,
            create(vkCreateShaderModule, lavapipe().device,
                   VkShaderModuleCreateInfo{VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0, spirv.size(),
                                            reinterpret_cast<const std::uint32_t*>(spirv.data())}),
            "main"};
}

std::optional<std::string> submit(const std::string& buffer, VkPipelineBindPoint bindPoint,
                                  const std::function<void(VkCommandBuffer, VkPipelineLayout)>& record) {
    auto* const device = lavapipe().device;
    if (device == nullptr)
        return std::nullopt;
    VkBuffer storage = create(vkCreateBuffer, device,
                              VkBufferCreateInfo{VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, nullptr, 0, buffer.size(),
                                                 VK_BUFFER_USAGE_STORAGE_BUFFER_BIT, VK_SHARING_MODE_EXCLUSIVE});
    VkDeviceMemory memory = create(
        vkAllocateMemory, device, VkMemoryAllocateInfo{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, buffer.size()});
    void* mapped = nullptr;
    require(vkBindBufferMemory(device, storage, memory, 0));
    require(vkMapMemory(device, memory, 0, VK_WHOLE_SIZE, 0, &mapped));
    std::ranges::copy(buffer, static_cast<char*>(mapped));

    const VkDescriptorSetLayoutBinding binding{0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_ALL};
    VkDescriptorSetLayout setLayout = create(
        vkCreateDescriptorSetLayout, device,
        VkDescriptorSetLayoutCreateInfo{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr, 0, 1, &binding});
    const VkDescriptorPoolSize poolSize{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1};
    const VkDescriptorSetAllocateInfo setInfo{
        VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr,
        create(vkCreateDescriptorPool, device,
               VkDescriptorPoolCreateInfo{VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, nullptr, 0, 1, 1, &poolSize}),
        1, &setLayout};
    VkDescriptorSet set{};
    require(vkAllocateDescriptorSets(device, &setInfo, &set));
    const VkDescriptorBufferInfo whole{storage, 0, VK_WHOLE_SIZE};
    const VkWriteDescriptorSet write{VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, nullptr, set,   0, 0, 1,
                                     VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,      nullptr, &whole};
    vkUpdateDescriptorSets(device, 1, &write, 0, nullptr);

    VkPipelineLayout layout =
        create(vkCreatePipelineLayout, device,
               VkPipelineLayoutCreateInfo{VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, 1, &setLayout});
    const VkCommandBufferAllocateInfo commandInfo{
        VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr,
        create(vkCreateCommandPool, device, VkCommandPoolCreateInfo{VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO}),
        VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
    VkCommandBuffer commands{};
    require(vkAllocateCommandBuffers(device, &commandInfo, &commands));
    const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    require(vkBeginCommandBuffer(commands, &begin));
    vkCmdBindDescriptorSets(commands, bindPoint, layout, 0, 1, &set, 0, nullptr);
    record(commands, layout);
    require(vkEndCommandBuffer(commands));
    VkQueue queue{};
    vkGetDeviceQueue(device, 0, 0, &queue);
    const VkSubmitInfo work{
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands};
    require(vkQueueSubmit(queue, 1, &work, nullptr));
    require(vkQueueWaitIdle(queue));
    return std::string(static_cast<const char*>(mapped), buffer.size());
}

} // namespace

std::uint32_t lavapipeWaveSize() {
    return lavapipe().waveSize;
}

std::optional<std::string> runOnLavapipe(const std::string& spirv, const std::string& buffer, std::uint32_t groups) {
    return submit(buffer, VK_PIPELINE_BIND_POINT_COMPUTE, [&](VkCommandBuffer commands, VkPipelineLayout layout) {
        const VkComputePipelineCreateInfo info{VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO, nullptr, 0,
                                               stageOf(VK_SHADER_STAGE_COMPUTE_BIT, spirv), layout};
        VkPipeline pipeline{};
        require(vkCreateComputePipelines(lavapipe().device, nullptr, 1, &info, nullptr, &pipeline));
        vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
        vkCmdDispatch(commands, groups, 1, 1);
    });
}

std::optional<std::string> drawOnLavapipe(const std::string& vertex, const std::string& fragment,
                                          const std::string& buffer, std::uint32_t side) {
    return submit(buffer, VK_PIPELINE_BIND_POINT_GRAPHICS, [&](VkCommandBuffer commands, VkPipelineLayout layout) {
        auto* const device = lavapipe().device;
        const VkSubpassDescription subpass{.pipelineBindPoint = VK_PIPELINE_BIND_POINT_GRAPHICS};
        VkRenderPass pass =
            create(vkCreateRenderPass, device,
                   VkRenderPassCreateInfo{
                       .sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO, .subpassCount = 1, .pSubpasses = &subpass});
        const std::array stages{stageOf(VK_SHADER_STAGE_VERTEX_BIT, vertex),
                                stageOf(VK_SHADER_STAGE_FRAGMENT_BIT, fragment)};
        const VkViewport viewport{0, 0, static_cast<float>(side), static_cast<float>(side), 0, 1};
        const VkRect2D area{{}, {side, side}};
        const VkPipelineVertexInputStateCreateInfo inputs{VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO};
        const VkPipelineInputAssemblyStateCreateInfo assembly{
            VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO, nullptr, 0,
            VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
        const VkPipelineViewportStateCreateInfo viewports{
            VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, nullptr, 0, 1, &viewport, 1, &area};
        const VkPipelineRasterizationStateCreateInfo rasterisation{
            .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1};
        const VkPipelineMultisampleStateCreateInfo samples{VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
                                                           nullptr, 0, VK_SAMPLE_COUNT_1_BIT};
        const VkGraphicsPipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                                .stageCount = stages.size(),
                                                .pStages = stages.data(),
                                                .pVertexInputState = &inputs,
                                                .pInputAssemblyState = &assembly,
                                                .pViewportState = &viewports,
                                                .pRasterizationState = &rasterisation,
                                                .pMultisampleState = &samples,
                                                .layout = layout,
                                                .renderPass = pass};
        VkPipeline pipeline{};
        require(vkCreateGraphicsPipelines(device, nullptr, 1, &info, nullptr, &pipeline));
        const VkRenderPassBeginInfo begin{VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO, nullptr, pass,
                                          create(vkCreateFramebuffer, device,
                                                 VkFramebufferCreateInfo{VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
                                                                         nullptr, 0, pass, 0, nullptr, side, side, 1}),
                                          area};
        vkCmdBeginRenderPass(commands, &begin, VK_SUBPASS_CONTENTS_INLINE);
        vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
        vkCmdDraw(commands, 3, 1, 0, 0);
        vkCmdEndRenderPass(commands);
    });
}

} // namespace passlens::test
