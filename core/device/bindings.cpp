#include "core/device/bindings.h"

#include <algorithm>
#include <array>
#include <map>
#include <stdexcept>

namespace passlens::device {
namespace {

using spv::Op;

constexpr std::uint32_t kOpenCount = 32;
constexpr std::uint32_t kLargestCount = 4096;

const spirv::Op& definitionOf(const spirv::Module& module, spirv::Id id) {
    const spirv::Op* const op = module.definition(id);
    if (op == nullptr)
        throw std::runtime_error("a resource's type is not defined");
    return *op;
}

void describeImage(const spirv::Module& module, const spirv::Op& image, bool hasSampler, Binding& binding) {
    enum Operand : std::uint8_t {
        SampledType = 2,
        Dim = 3,
        Depth = 4,
        Arrayed = 5,
        Multisampled = 6,
        Sampled = 7,
        Format = 8
    };
    const auto dimension = static_cast<spv::Dim>(image.word(Dim));
    if (image.word(Multisampled) != 0 || dimension == spv::Dim::SubpassData)
        throw std::runtime_error("PassLens gives a device no input attachment, and no image with several samples");
    const bool isStorage = image.word(Sampled) == 2;
    const bool isArray = image.word(Arrayed) != 0;
    if (dimension == spv::Dim::Buffer)
        binding.type = isStorage ? VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER : VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER;
    else if (hasSampler)
        binding.type = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
    else
        binding.type = isStorage ? VK_DESCRIPTOR_TYPE_STORAGE_IMAGE : VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE;
    constexpr std::array<std::array<VkImageViewType, 2>, 4> kViews{
        {{VK_IMAGE_VIEW_TYPE_1D, VK_IMAGE_VIEW_TYPE_1D_ARRAY},
         {VK_IMAGE_VIEW_TYPE_2D, VK_IMAGE_VIEW_TYPE_2D_ARRAY},
         {VK_IMAGE_VIEW_TYPE_3D, VK_IMAGE_VIEW_TYPE_3D},
         {VK_IMAGE_VIEW_TYPE_CUBE, VK_IMAGE_VIEW_TYPE_CUBE_ARRAY}}};
    binding.view = kViews.at(image.word(Dim) < kViews.size() ? image.word(Dim) : 1).at(isArray ? 1 : 0);
    // Atomics need a format of one channel.
    const auto declared = static_cast<spv::ImageFormat>(image.word(Format));
    const bool isSingle =
        declared == spv::ImageFormat::R32f || declared == spv::ImageFormat::R32i || declared == spv::ImageFormat::R32ui;
    const spirv::Op& texel = definitionOf(module, image.word(SampledType));
    binding.isInteger = texel.code == Op::OpTypeInt;
    const std::array formats =
        isSingle ? std::array{VK_FORMAT_R32_UINT, VK_FORMAT_R32_SINT, VK_FORMAT_R32_SFLOAT}
                 : std::array{VK_FORMAT_R32G32B32A32_UINT, VK_FORMAT_R32G32B32A32_SINT, VK_FORMAT_R32G32B32A32_SFLOAT};
    const bool isDepth = image.word(Depth) == 1 && !binding.isInteger && !isStorage;
    binding.format = isDepth ? VK_FORMAT_D32_SFLOAT : formats.at(binding.isInteger ? texel.word(3) % 2 : 2);
    binding.channels = isSingle || isDepth ? 1 : 4;
}

} // namespace

std::vector<Binding> bindingsOf(const spirv::Module& module) {
    std::map<std::pair<spirv::Id, spv::Decoration>, std::uint32_t> decorations;
    std::vector<Binding> bindings;
    for (const spirv::Op& op : module.globals()) {
        if (op.code == Op::OpDecorate)
            decorations[{op.word(1), static_cast<spv::Decoration>(op.word(2))}] = op.word(3);
        if (op.code != Op::OpVariable || !decorations.contains({op.result, spv::Decoration::Binding}))
            continue;
        Binding binding{decorations[{op.result, spv::Decoration::DescriptorSet}],
                        decorations[{op.result, spv::Decoration::Binding}]};
        const spirv::Op* type = &definitionOf(module, module.pointeeOf(op.result));
        if (type->code == Op::OpTypeArray || type->code == Op::OpTypeRuntimeArray) {
            binding.count =
                std::clamp<std::int64_t>(module.integer(type->word(3)).value_or(kOpenCount), 1, kLargestCount);
            type = &definitionOf(module, type->word(2));
        }
        const bool isStorage = static_cast<spv::StorageClass>(op.word(3)) == spv::StorageClass::StorageBuffer ||
                               decorations.contains({type->result, spv::Decoration::BufferBlock});
        if (type->code == Op::OpTypeStruct)
            binding.type = isStorage ? VK_DESCRIPTOR_TYPE_STORAGE_BUFFER : VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
        else if (type->code == Op::OpTypeImage || type->code == Op::OpTypeSampledImage)
            describeImage(module, type->code == Op::OpTypeImage ? *type : definitionOf(module, type->word(2)),
                          type->code != Op::OpTypeImage, binding);
        else if (type->code != Op::OpTypeSampler)
            throw std::runtime_error("PassLens gives a device only buffers, images and samplers");
        // A texture and a sampler may share a binding, as those of HLSL's registers t0 and s0 do.
        const auto same = std::ranges::find(bindings, binding.slot(), &Binding::slot);
        if (same == bindings.end()) {
            bindings.push_back(binding);
        } else if (same->type != binding.type) {
            const auto [first, second] = std::minmax({same->type, binding.type});
            if (first != VK_DESCRIPTOR_TYPE_SAMPLER || second > VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE)
                throw std::runtime_error(concat("resources of different kinds share binding ", binding.number,
                                                " of set ", binding.set, ", so no device can be given both"));
            *same = binding.type == VK_DESCRIPTOR_TYPE_SAMPLER ? *same : binding;
            same->type = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
        }
    }
    return bindings;
}

} // namespace passlens::device
