// The value of --target-env, which SPIRV-Tools, glslang and DXC each spell in a way of their own.
#pragma once

#include "core/model/basics.h"

#include <optional>

namespace passlens {

struct TargetEnvironment {
    std::optional<std::uint32_t> vulkanMinor; ///< Absent for plain SPIR-V.
    std::uint32_t spirvMinor = 0;

    /// "vulkan1.2", "spv1.4", "vulkan1.1spv1.4", or those with "spirv" or "universal". Absent for anything else.
    static std::optional<TargetEnvironment> parse(const std::string& name);
    [[nodiscard]] std::string forSpirvTools() const;
    /// Empty if DXC has no such environment.
    [[nodiscard]] std::string forDxc() const;
};

} // namespace passlens
