// Makes a job's buffers, images and samplers, and the descriptor sets that hold them.
#pragma once

#include "core/device/bindings.h"
#include "core/device/device.h"
#include "core/device/job.h"

namespace passlens::device {

struct Descriptors {
    VkPipelineLayout layout{};
    std::vector<VkDescriptorSet> sets;
    std::string pushConstants;

    void bind(VkCommandBuffer commands, VkPipelineBindPoint point) const;
};

/// `commands` fill the images.
Descriptors makeDescriptors(const Device& device, const Job& job, const std::vector<Binding>& bindings,
                            VkCommandBuffer commands);

} // namespace passlens::device
