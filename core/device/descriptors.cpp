#include "core/device/descriptors.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>

namespace passlens::device {
namespace {

using nlohmann::json;

constexpr std::uint32_t kFaces = 6;
constexpr std::uint32_t kHighestSet = 31;
constexpr std::size_t kBareBufferBytes = 1024;

/// Four floats for each texel become what the binding's format holds.
std::string texelsFor(const Binding& binding, std::string_view floats, double integerScale) {
    std::string bytes;
    for (std::size_t at = 0; at < floats.size() / sizeof(float); ++at) {
        float channel = 0;
        std::memcpy(&channel, &floats[at * sizeof channel], sizeof channel);
        const auto whole = static_cast<std::uint32_t>(std::llround(channel * integerScale));
        const auto word =
            std::bit_cast<std::array<char, 4>>(binding.isInteger ? whole : std::bit_cast<std::uint32_t>(channel));
        if (at % 4 < binding.channels)
            bytes.append(word.begin(), word.end());
    }
    return bytes;
}

class Maker {
public:
    Maker(const Device& device, const Job& job, VkCommandBuffer commands)
        : device_(device), job_(job), commands_(commands) {}

    void write(VkDescriptorSet set, const Binding& binding) {
        VkDescriptorBufferInfo buffer{{}, 0, VK_WHOLE_SIZE};
        VkDescriptorImageInfo image{{}, {}, VK_IMAGE_LAYOUT_GENERAL};
        VkBufferView view{};
        const bool isBuffer =
            binding.type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER || binding.type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
        json last = false;
        for (std::uint32_t element = 0; element < binding.count; ++element) {
            const json content = job_.resource(isBuffer ? "buffers" : "images", binding.slot(), element);
            const json described = content.is_object() ? content : json::object();
            const bool isNew = std::exchange(last, content) != content;
            if (isNew && isBuffer)
                buffer.buffer =
                    device_.makeBuffer(content.is_null() ? std::string(kBareBufferBytes, '\0') : job_.file(content),
                                       VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT);
            else if (isNew && binding.type >= VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER)
                view = makeTexelBuffer(binding, described);
            else if (isNew)
                image = {makeSampler(binding, described),
                         binding.type == VK_DESCRIPTOR_TYPE_SAMPLER ? VkImageView{} : makeImage(binding, described),
                         image.imageLayout};
            const VkWriteDescriptorSet change{VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                              nullptr,
                                              set,
                                              binding.number,
                                              element,
                                              1,
                                              binding.type,
                                              &image,
                                              &buffer,
                                              &view};
            vkUpdateDescriptorSets(device_.handle, 1, &change, 0, nullptr);
        }
    }

private:
    [[nodiscard]] VkSampler makeSampler(const Binding& binding, const json& content) const {
        const bool isLinear = content.value("is_linear", true) && !binding.isInteger;
        const auto wrap = static_cast<VkSamplerAddressMode>(content.value("wrap", 0));
        const std::array comparisons{VK_COMPARE_OP_LESS_OR_EQUAL, VK_COMPARE_OP_LESS, VK_COMPARE_OP_GREATER_OR_EQUAL,
                                     VK_COMPARE_OP_GREATER};
        const VkFilter filter = isLinear ? VK_FILTER_LINEAR : VK_FILTER_NEAREST;
        return device_.create(
            vkCreateSampler,
            VkSamplerCreateInfo{VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO, nullptr, 0, filter, filter,
                                isLinear ? VK_SAMPLER_MIPMAP_MODE_LINEAR : VK_SAMPLER_MIPMAP_MODE_NEAREST, wrap, wrap,
                                wrap, 0, VK_FALSE, 1, static_cast<VkBool32>(binding.format == VK_FORMAT_D32_SFLOAT),
                                comparisons.at(content.value("comparison", 0)), 0, VK_LOD_CLAMP_NONE,
                                VK_BORDER_COLOR_FLOAT_TRANSPARENT_BLACK});
    }

    /// Of one colour, as many times as asked.
    static std::string plainTexels(const Binding& binding, const json& content, std::size_t texels) {
        std::array<float, 4> colour = content.value("colour", std::array<float, 4>{});
        for (float& channel : colour)
            channel = binding.isInteger ? std::trunc(channel) : channel;
        const std::string one = texelsFor(binding, {reinterpret_cast<const char*>(colour.data()), sizeof colour}, 1);
        std::string bytes;
        for (; texels > 0; --texels)
            bytes += one;
        return bytes;
    }

    [[nodiscard]] std::string givenTexels(const Binding& binding, const json& content, std::size_t level) const {
        return texelsFor(binding, job_.file(content.at("levels").at(level).at("file")), content.at("integer_scale"));
    }

    [[nodiscard]] VkBufferView makeTexelBuffer(const Binding& binding, const json& content) const {
        VkBuffer buffer =
            device_.makeBuffer(content.contains("levels") ? givenTexels(binding, content, 0)
                                                          : plainTexels(binding, content, content.value("size", 1)),
                               VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT);
        return device_.create(vkCreateBufferView,
                              VkBufferViewCreateInfo{VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO, nullptr, 0, buffer,
                                                     binding.format, 0, VK_WHOLE_SIZE});
    }

    [[nodiscard]] VkImageView makeImage(const Binding& binding, const json& content) const {
        const bool isRow = binding.view == VK_IMAGE_VIEW_TYPE_1D || binding.view == VK_IMAGE_VIEW_TYPE_1D_ARRAY;
        const bool isVolume = binding.view == VK_IMAGE_VIEW_TYPE_3D;
        const bool isCube = binding.view == VK_IMAGE_VIEW_TYPE_CUBE || binding.view == VK_IMAGE_VIEW_TYPE_CUBE_ARRAY;
        const bool isGiven = content.contains("levels");
        const std::uint32_t side = content.value("size", 1);
        const std::uint32_t plainLayers = binding.view >= VK_IMAGE_VIEW_TYPE_3D ? kFaces : 1;
        const auto size = isGiven ? content.at("levels").at(0).at("size").get<std::array<std::uint32_t, 3>>()
                                  : std::array{side, isRow ? 1 : side, plainLayers};
        if ((isCube && (size[0] != size[1] || size[2] % kFaces != 0)) || (isRow && size[1] != 1))
            throw std::runtime_error("an image does not have the shape of its texture");
        const VkImageAspectFlags aspect =
            binding.format == VK_FORMAT_D32_SFLOAT ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT;
        const VkImageUsageFlags usage =
            binding.type == VK_DESCRIPTOR_TYPE_STORAGE_IMAGE ? VK_IMAGE_USAGE_STORAGE_BIT : VK_IMAGE_USAGE_SAMPLED_BIT;
        const VkImageType flat = isRow ? VK_IMAGE_TYPE_1D : VK_IMAGE_TYPE_2D;
        const VkImageCreateInfo info{
            VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
            nullptr,
            isCube ? VkImageCreateFlags{VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT} : 0,
            isVolume ? VK_IMAGE_TYPE_3D : flat,
            binding.format,
            {size[0], size[1], isVolume ? size[2] : 1},
            static_cast<std::uint32_t>(isGiven ? content.at("levels").size() : std::bit_width(side)),
            isVolume ? 1 : size[2],
            VK_SAMPLE_COUNT_1_BIT,
            VK_IMAGE_TILING_OPTIMAL,
            usage | VK_IMAGE_USAGE_TRANSFER_DST_BIT,
            VK_SHARING_MODE_EXCLUSIVE,
            0,
            nullptr,
            VK_IMAGE_LAYOUT_UNDEFINED};
        VkImage image = device_.makeImage(info, aspect, commands_);
        for (std::uint32_t level = 0; level < info.mipLevels; ++level) {
            const VkExtent3D extent{std::max(size[0] >> level, 1U), std::max(size[1] >> level, 1U),
                                    std::max(info.extent.depth >> level, 1U)};
            const VkBufferImageCopy region{0, 0, 0, {aspect, level, 0, info.arrayLayers}, {}, extent};
            const std::string texels =
                isGiven ? givenTexels(binding, content, level)
                        : plainTexels(binding, content, std::size_t{extent.width} * extent.height * size[2]);
            vkCmdCopyBufferToImage(commands_, device_.makeBuffer(texels, VK_BUFFER_USAGE_TRANSFER_SRC_BIT), image,
                                   VK_IMAGE_LAYOUT_GENERAL, 1, &region);
        }
        const std::uint32_t layers = binding.view >= VK_IMAGE_VIEW_TYPE_1D_ARRAY ? info.arrayLayers : 1;
        return device_.create(vkCreateImageView,
                              VkImageViewCreateInfo{VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                                    nullptr,
                                                    0,
                                                    image,
                                                    binding.view,
                                                    binding.format,
                                                    {},
                                                    {aspect, 0, info.mipLevels, 0,
                                                     binding.view == VK_IMAGE_VIEW_TYPE_CUBE ? kFaces : layers}});
    }

    const Device& device_;
    const Job& job_;
    VkCommandBuffer commands_;
};

} // namespace

void Descriptors::bind(VkCommandBuffer commands, VkPipelineBindPoint point) const {
    if (!sets.empty())
        vkCmdBindDescriptorSets(commands, point, layout, 0, sets.size(), sets.data(), 0, nullptr);
    if (!pushConstants.empty())
        vkCmdPushConstants(commands, layout, VK_SHADER_STAGE_ALL, 0, pushConstants.size(), pushConstants.data());
}

Descriptors makeDescriptors(const Device& device, const Job& job, const std::vector<Binding>& bindings,
                            VkCommandBuffer commands) {
    std::vector<std::vector<VkDescriptorSetLayoutBinding>> ofSet;
    std::vector<VkDescriptorPoolSize> sizes;
    for (const Binding& binding : bindings) {
        if (binding.set > kHighestSet)
            throw std::runtime_error(concat("no device has a set ", binding.set));
        ofSet.resize(std::max<std::size_t>(ofSet.size(), binding.set + 1));
        ofSet[binding.set].push_back({binding.number, binding.type, binding.count, VK_SHADER_STAGE_ALL});
        sizes.push_back({binding.type, binding.count});
    }
    std::vector<VkDescriptorSetLayout> layouts;
    for (const std::vector<VkDescriptorSetLayoutBinding>& set : ofSet)
        layouts.push_back(
            device.create(vkCreateDescriptorSetLayout,
                          VkDescriptorSetLayoutCreateInfo{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr,
                                                          0, static_cast<std::uint32_t>(set.size()), set.data()}));
    const auto sets = static_cast<std::uint32_t>(layouts.size());
    Descriptors made{{}, std::vector<VkDescriptorSet>(sets)};
    if (const json file = job.resource("buffers", "push", 0); !file.is_null()) {
        made.pushConstants = job.file(file);
        made.pushConstants.resize((made.pushConstants.size() + 3) / 4 * 4);
    }
    const VkPushConstantRange range{VK_SHADER_STAGE_ALL, 0, static_cast<std::uint32_t>(made.pushConstants.size())};
    made.layout = device.create(vkCreatePipelineLayout,
                                VkPipelineLayoutCreateInfo{VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0,
                                                           sets, layouts.data(), range.size == 0 ? 0U : 1U, &range});
    if (sets == 0)
        return made;
    const VkDescriptorSetAllocateInfo info{
        VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr,
        device.create(vkCreateDescriptorPool,
                      VkDescriptorPoolCreateInfo{VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, nullptr, 0, sets,
                                                 static_cast<std::uint32_t>(sizes.size()), sizes.data()}),
        sets, layouts.data()};
    require(vkAllocateDescriptorSets(device.handle, &info, made.sets.data()));
    Maker maker(device, job, commands);
    for (const Binding& binding : bindings)
        maker.write(made.sets[binding.set], binding);
    return made;
}

} // namespace passlens::device
