// Runs shaders on Mesa's software Vulkan driver.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace passlens::test {

/// 0 without lavapipe.
std::uint32_t lavapipeWaveSize();

/// The shader has one storage buffer, at binding 0. Returns its content afterwards, or nothing without lavapipe.
std::optional<std::string> runOnLavapipe(const std::string& spirv, const std::string& buffer, std::uint32_t groups);

/// The same for a fragment shader, with one triangle on a square of this many pixels that has no attachment.
std::optional<std::string> drawOnLavapipe(const std::string& vertex, const std::string& fragment,
                                          const std::string& buffer, std::uint32_t side);

} // namespace passlens::test
