#include "core/frontends/target_environment.h"

#include <QRegularExpression>

#include <array>

namespace passlens {
namespace {

/// The SPIR-V that each version of Vulkan 1 is sure to take.
constexpr std::array<std::uint32_t, 5> kSpirvOfVulkan{0, 3, 5, 6, 6};

} // namespace

std::optional<TargetEnvironment> TargetEnvironment::parse(const std::string& name) {
    static const QRegularExpression kName(R"(^(?:vulkan1\.([0-4]))?(?:(?:spv|spirv|universal)1\.([0-6]))?$)");
    const QRegularExpressionMatch match = kName.match(QString::fromStdString(name));
    if (name.empty() || !match.hasMatch())
        return std::nullopt;
    const std::uint32_t vulkan = match.captured(1).toUInt();
    return TargetEnvironment{match.captured(1).isEmpty() ? std::nullopt : std::optional(vulkan),
                             match.captured(2).isEmpty() ? kSpirvOfVulkan.at(vulkan) : match.captured(2).toUInt()};
}

std::string TargetEnvironment::forSpirvTools() const {
    if (vulkanMinor == 1U && spirvMinor == 4)
        return "vulkan1.1spv1.4";
    return vulkanMinor && spirvMinor <= kSpirvOfVulkan.at(*vulkanMinor) ? concat("vulkan1.", *vulkanMinor)
                                                                        : concat("spv1.", spirvMinor);
}

std::string TargetEnvironment::forDxc() const {
    if (!vulkanMinor)
        return spirvMinor == 5 ? "universal1.5" : "";
    if (vulkanMinor == 1U && spirvMinor == 4)
        return "vulkan1.1spirv1.4";
    return spirvMinor == kSpirvOfVulkan.at(*vulkanMinor) ? concat("vulkan1.", *vulkanMinor) : "";
}

} // namespace passlens
