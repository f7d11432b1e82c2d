// The one dispatch or draw of a job.
#pragma once

#include "core/device/descriptors.h"

#include <functional>

namespace passlens::device {

/// Makes the pipeline and any target, and gives what records the work. `commands` prepare the target.
std::function<void(VkCommandBuffer)> prepareWork(const Device& device, const Job& job, const Descriptors& descriptors,
                                                 VkCommandBuffer commands);

} // namespace passlens::device
