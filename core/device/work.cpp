// A vertex shader gets its inputs from a buffer. A pixel shader gets them from a vertex shader that is written for it:
// one triangle around the pixel's quad, with constants at its corners that give each input its value and its slopes.
#include "core/device/work.h"

#include "core/formats/spirv/tools.h"

#include <array>
#include <bit>
#include <cstring>

namespace passlens::device {
namespace {

using nlohmann::json;
using Vector = std::array<std::uint32_t, 4>;
using Corners = std::array<Vector, 3>;

constexpr int kFloatKind = 2; // Kinds are unsigned, signed and float, in that order.
constexpr VkFormat kTargetFormat = VK_FORMAT_R32G32B32A32_SFLOAT;

std::uint32_t bitsOf(double number) {
    return std::bit_cast<std::uint32_t>(static_cast<float>(number));
}

Vector vectorOf(const json& input, double right, double down) {
    Vector vector{};
    for (std::size_t at = 0; at < input.at("bits").size(); ++at) {
        vector.at(at) = input["bits"][at];
        const auto slope = [&](const char* axis) {
            return input[axis][at].is_number() ? input[axis][at].get<double>() : 0;
        };
        if (input.at("kind") == kFloatKind && (right != 0 || down != 0))
            vector.at(at) =
                bitsOf(std::bit_cast<float>(vector.at(at)) + (right * slope("ddx")) + (down * slope("ddy")));
    }
    return vector;
}

class TriangleShader {
public:
    void addOutput(const std::string& decoration, int kind, const Corners& corners) {
        const std::string name = concat("%o", outputs_++);
        interface_ += ' ' + name;
        decorations_ += concat("OpDecorate ", name, ' ', decoration, '\n');
        declarations_ += concat(name, " = OpVariable %out", kind, " Output\n");
        for (std::size_t corner = 0; corner < corners.size(); ++corner) {
            std::string parts;
            for (std::size_t at = 0; at < 4; ++at) {
                parts += concat(' ', name, '_', corner, at);
                declarations_ += concat(name, '_', corner, at, " = OpConstant %s0 ", corners.at(corner).at(at), '\n');
            }
            declarations_ += concat(name, '_', corner, " = OpConstantComposite %v0", parts, '\n');
        }
        code_ +=
            concat(name, "a = OpSelect %v0 %isSecond ", name, "_1 ", name, "_0\n", name, "b = OpSelect %v0 %isThird ",
                   name, "_2 ", name, "a\n", name, "c = ", kind == 0 ? "OpCopyObject" : "OpBitcast", " %v", kind, ' ',
                   name, "b\nOpStore ", name, ' ', name, "c\n");
    }

    [[nodiscard]] std::string binary() const {
        std::string types = "%s0 = OpTypeInt 32 0\n%s1 = OpTypeInt 32 1\n%s2 = OpTypeFloat 32\n";
        for (int kind = 0; kind <= kFloatKind; ++kind)
            types += concat("%v", kind, " = OpTypeVector %s", kind, " 4\n%out", kind, " = OpTypePointer Output %v",
                            kind, '\n');
        return spirv::bytesOf(spirv::assemble(
            concat("OpCapability Shader\nOpMemoryModel Logical GLSL450\nOpEntryPoint Vertex %main \"main\" %index",
                   interface_, "\nOpDecorate %index BuiltIn VertexIndex\n", decorations_, types, R"(
                %void = OpTypeVoid
                %function = OpTypeFunction %void
                %bool = OpTypeBool
                %bools = OpTypeVector %bool 4
                %in = OpTypePointer Input %s1
                %index = OpVariable %in Input
                %one = OpConstant %s1 1
                %two = OpConstant %s1 2
                )",
                   declarations_, R"(
                %main = OpFunction %void None %function
                %entry = OpLabel
                %corner = OpLoad %s1 %index
                %second = OpIEqual %bool %corner %one
                %third = OpIEqual %bool %corner %two
                %isSecond = OpCompositeConstruct %bools %second %second %second %second
                %isThird = OpCompositeConstruct %bools %third %third %third %third
                )",
                   code_, "OpReturn\nOpFunctionEnd\n"),
            spirv::versionWord(0)));
    }

private:
    int outputs_ = 0;
    std::string interface_;
    std::string decorations_;
    std::string declarations_;
    std::string code_;
};

std::string triangleAround(const json& settings, const VkExtent2D& target) {
    constexpr std::array<std::array<double, 2>, 3> kOffsets{
        {{-4, -4}, {-4, 12}, {12, -4}}}; // Anticlockwise, in pixels.
    const double reciprocal = settings.value("w", 1.0);
    const double w = reciprocal > 0 ? 1 / reciprocal : 1;
    TriangleShader shader;
    Corners corners{};
    std::ranges::transform(kOffsets, corners.begin(), [&](const std::array<double, 2>& offset) {
        return Vector{bitsOf(((2 * (settings.at("x").get<double>() + 0.5 + offset[0]) / target.width) - 1) * w),
                      bitsOf(((2 * (settings.at("y").get<double>() + 0.5 + offset[1]) / target.height) - 1) * w),
                      bitsOf(std::clamp(settings.value("z", 0.5), 0.0, 1.0) * w), bitsOf(w)};
    });
    shader.addOutput("BuiltIn Position", kFloatKind, corners);
    for (const json& input : settings.value("inputs", json::array())) {
        std::ranges::transform(kOffsets, corners.begin(), [&](const std::array<double, 2>& offset) {
            return vectorOf(input, offset[0], offset[1]);
        });
        shader.addOutput("Location " + input.at("location").dump(), input.at("kind"), corners);
    }
    return shader.binary();
}

class Pipelines {
public:
    Pipelines(const Device& device, const Job& job, const Descriptors& descriptors)
        : device_(device), settings_(job.settings), descriptors_(descriptors), entry_(settings_.at("entry")),
          module_(job.file("module.spv")) {
        const json constants = settings_.value("constants", json::object());
        for (const auto& each : constants.items()) {
            const auto id = static_cast<std::uint32_t>(std::stoul(each.key().substr(std::strlen("constant"))));
            entries_.push_back(
                {id, static_cast<std::uint32_t>(values_.size() * sizeof(std::uint64_t)), each.value().at("bytes")});
            values_.push_back(each.value().at("bits"));
        }
        specialisation_ = {static_cast<std::uint32_t>(entries_.size()), entries_.data(),
                           values_.size() * sizeof(std::uint64_t), values_.data()};
    }

    [[nodiscard]] std::function<void(VkCommandBuffer)> dispatch() const {
        const VkComputePipelineCreateInfo info{VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO, nullptr, 0,
                                               ownStage(VK_SHADER_STAGE_COMPUTE_BIT), descriptors_.layout};
        VkPipeline pipeline{};
        require(vkCreateComputePipelines(device_.handle, {}, 1, &info, nullptr, &pipeline));
        return [pipeline, descriptors = descriptors_, groups = settings_.at("groups")](VkCommandBuffer commands) {
            vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
            descriptors.bind(commands, VK_PIPELINE_BIND_POINT_COMPUTE);
            vkCmdDispatch(commands, groups.at(0), groups.at(1), groups.at(2));
        };
    }

    [[nodiscard]] std::function<void(VkCommandBuffer)> draw(VkCommandBuffer setUp) const {
        const bool isPixel = settings_.at("stage") == "ps";
        const auto sideFor = [&](const char* axis) {
            return std::bit_ceil(isPixel ? settings_.at(axis).get<std::uint32_t>() + 2 : 2);
        };
        const VkExtent2D size{sideFor("x"), sideFor("y")};
        std::vector<VkVertexInputAttributeDescription> attributes;
        std::vector<Vector> vertex(1);
        for (const json& input : isPixel ? json::array() : settings_.value("inputs", json::array())) {
            constexpr std::array kFormats{VK_FORMAT_R32G32B32A32_UINT, VK_FORMAT_R32G32B32A32_SINT,
                                          VK_FORMAT_R32G32B32A32_SFLOAT};
            attributes.push_back({input.at("location"), 0, kFormats.at(input.at("kind")),
                                  static_cast<std::uint32_t>(vertex.size() * sizeof(Vector))});
            vertex.push_back(vectorOf(input, 0, 0));
        }
        VkBuffer buffer =
            device_.makeBuffer({reinterpret_cast<const char*>(vertex.data()), vertex.size() * sizeof(Vector)},
                               VK_BUFFER_USAGE_VERTEX_BUFFER_BIT);
        const VkRenderPassBeginInfo begin = makeTarget(size, setUp);
        VkPipeline pipeline =
            makePipeline(isPixel ? std::vector{stageOf(VK_SHADER_STAGE_VERTEX_BIT, triangleAround(settings_, size)),
                                               ownStage(VK_SHADER_STAGE_FRAGMENT_BIT)}
                                 : std::vector{ownStage(VK_SHADER_STAGE_VERTEX_BIT)},
                         attributes, begin);
        return [=, descriptors = descriptors_, first = isPixel ? 0 : settings_.at("x").get<std::uint32_t>(),
                instance = settings_.value("instance", 0U)](VkCommandBuffer commands) {
            const VkDeviceSize start = 0;
            vkCmdBeginRenderPass(commands, &begin, VK_SUBPASS_CONTENTS_INLINE);
            vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
            descriptors.bind(commands, VK_PIPELINE_BIND_POINT_GRAPHICS);
            vkCmdBindVertexBuffers(commands, 0, 1, &buffer, &start);
            vkCmdDraw(commands, 3, 1, first, instance);
            vkCmdEndRenderPass(commands);
        };
    }

private:
    [[nodiscard]] VkPipelineShaderStageCreateInfo stageOf(VkShaderStageFlagBits stage, const std::string& code) const {
        return {
            VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
            nullptr,
            0,
            stage,
            device_.create(vkCreateShaderModule,
                           VkShaderModuleCreateInfo{VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0,
                                                    code.size(), reinterpret_cast<const std::uint32_t*>(code.data())}),
            "main"};
    }

    [[nodiscard]] VkPipelineShaderStageCreateInfo ownStage(VkShaderStageFlagBits stage) const {
        VkPipelineShaderStageCreateInfo info = stageOf(stage, module_);
        info.pName = entry_.c_str();
        info.pSpecializationInfo = &specialisation_;
        return info;
    }

    [[nodiscard]] VkRenderPassBeginInfo makeTarget(const VkExtent2D& size, VkCommandBuffer setUp) const {
        VkImage image = device_.makeImage({VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                                           nullptr,
                                           0,
                                           VK_IMAGE_TYPE_2D,
                                           kTargetFormat,
                                           {size.width, size.height, 1},
                                           1,
                                           1,
                                           VK_SAMPLE_COUNT_1_BIT,
                                           VK_IMAGE_TILING_OPTIMAL,
                                           VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT,
                                           VK_SHARING_MODE_EXCLUSIVE,
                                           0,
                                           nullptr,
                                           VK_IMAGE_LAYOUT_UNDEFINED},
                                          VK_IMAGE_ASPECT_COLOR_BIT, setUp);
        VkImageView view =
            device_.create(vkCreateImageView, VkImageViewCreateInfo{VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                                                    nullptr,
                                                                    0,
                                                                    image,
                                                                    VK_IMAGE_VIEW_TYPE_2D,
                                                                    kTargetFormat,
                                                                    {},
                                                                    {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}});
        const VkAttachmentDescription attachment{0,
                                                 kTargetFormat,
                                                 VK_SAMPLE_COUNT_1_BIT,
                                                 VK_ATTACHMENT_LOAD_OP_CLEAR,
                                                 VK_ATTACHMENT_STORE_OP_STORE,
                                                 VK_ATTACHMENT_LOAD_OP_DONT_CARE,
                                                 VK_ATTACHMENT_STORE_OP_DONT_CARE,
                                                 VK_IMAGE_LAYOUT_GENERAL,
                                                 VK_IMAGE_LAYOUT_GENERAL};
        const VkAttachmentReference colour{0, VK_IMAGE_LAYOUT_GENERAL};
        const VkSubpassDescription subpass{0, VK_PIPELINE_BIND_POINT_GRAPHICS, 0, nullptr, 1, &colour};
        VkRenderPass pass =
            device_.create(vkCreateRenderPass, VkRenderPassCreateInfo{VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
                                                                      nullptr, 0, 1, &attachment, 1, &subpass});
        static constexpr VkClearValue kBlack{};
        return {VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
                nullptr,
                pass,
                device_.create(vkCreateFramebuffer,
                               VkFramebufferCreateInfo{VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO, nullptr, 0, pass, 1,
                                                       &view, size.width, size.height, 1}),
                {{}, size},
                1,
                &kBlack};
    }

    [[nodiscard]] VkPipeline makePipeline(const std::vector<VkPipelineShaderStageCreateInfo>& stages,
                                          const std::vector<VkVertexInputAttributeDescription>& attributes,
                                          const VkRenderPassBeginInfo& target) const {
        const VkExtent2D& size = target.renderArea.extent;
        const VkViewport viewport{0, 0, static_cast<float>(size.width), static_cast<float>(size.height), 0, 1};
        const VkVertexInputBindingDescription everyVertexAlike{0, 0, VK_VERTEX_INPUT_RATE_VERTEX};
        const VkPipelineVertexInputStateCreateInfo inputs{VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
                                                          nullptr,
                                                          0,
                                                          1,
                                                          &everyVertexAlike,
                                                          static_cast<std::uint32_t>(attributes.size()),
                                                          attributes.data()};
        const VkPipelineInputAssemblyStateCreateInfo assembly{
            VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO, nullptr, 0,
            VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
        const VkPipelineViewportStateCreateInfo viewports{
            VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, nullptr, 0, 1, &viewport, 1, &target.renderArea};
        const VkPipelineRasterizationStateCreateInfo rasterisation{
            .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
            .frontFace = settings_.value("is_front", true) ? VK_FRONT_FACE_COUNTER_CLOCKWISE : VK_FRONT_FACE_CLOCKWISE,
            .lineWidth = 1};
        const VkPipelineMultisampleStateCreateInfo samples{VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
                                                           nullptr, 0, VK_SAMPLE_COUNT_1_BIT};
        const VkPipelineColorBlendAttachmentState allChannels{.colorWriteMask = 0xf};
        const VkPipelineColorBlendStateCreateInfo blending{.sType =
                                                               VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
                                                           .attachmentCount = 1,
                                                           .pAttachments = &allChannels};
        const VkGraphicsPipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                                .stageCount = static_cast<std::uint32_t>(stages.size()),
                                                .pStages = stages.data(),
                                                .pVertexInputState = &inputs,
                                                .pInputAssemblyState = &assembly,
                                                .pViewportState = &viewports,
                                                .pRasterizationState = &rasterisation,
                                                .pMultisampleState = &samples,
                                                .pColorBlendState = &blending,
                                                .layout = descriptors_.layout,
                                                .renderPass = target.renderPass};
        VkPipeline pipeline{};
        require(vkCreateGraphicsPipelines(device_.handle, {}, 1, &info, nullptr, &pipeline));
        return pipeline;
    }

    const Device& device_;
    const json& settings_;
    const Descriptors& descriptors_;
    std::string entry_;
    std::string module_;
    std::vector<VkSpecializationMapEntry> entries_;
    std::vector<std::uint64_t> values_;
    VkSpecializationInfo specialisation_{};
};

} // namespace

std::function<void(VkCommandBuffer)> prepareWork(const Device& device, const Job& job, const Descriptors& descriptors,
                                                 VkCommandBuffer commands) {
    const Pipelines pipelines(device, job, descriptors);
    return job.settings.at("stage") == "cs" ? pipelines.dispatch() : pipelines.draw(commands);
}

} // namespace passlens::device
