// Runs a compute shader on Mesa's software Vulkan driver.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace passlens::test {

/// The shader has one storage buffer, at binding 0. Returns its content afterwards, or nothing without lavapipe.
std::optional<std::string> runOnLavapipe(const std::string& spirv, const std::string& buffer, std::uint32_t groups);

} // namespace passlens::test
