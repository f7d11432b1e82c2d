// The operations of dx.op on textures and typed buffers.
#include "core/exec/cooperation.h"
#include "core/exec/image_operations.h"
#include "core/formats/llvm/executable/dxil_shader.h"

namespace passlens::stepper {
namespace {

constexpr std::size_t kChannels = 4;

class ImageCall {
public:
    ImageCall(const DxOperation& operation, const ResourceType& resource)
        : x_(operation), name_(operation.name), resource_(resource), builder_(*operation[0].builder) {}

    std::optional<Terms> lower() {
        if (name_.starts_with("Sample"))
            return withStatus(sample(sampling(), x_.results.at(0), kChannels));
        if (name_ == "TextureGather" || name_ == "TextureGatherCmp")
            return withStatus(gatherFour());
        if (name_ == "TextureLoad" || name_ == "BufferLoad")
            return withStatus(fetch(name_ == "BufferLoad" ? accessAt(1) : texelToLoad(), x_.results.at(0), kChannels));
        if (name_.starts_with("TextureStore") || name_ == "BufferStore")
            return store();
        if (name_ == "CalculateLOD")
            return Terms{levelOfDetail({x_[0], resource_.dimension(), x_.scalars(2, 3)}, x_.literal(5) != 0)};
        if (name_ == "GetDimensions")
            return dimensions();
        return name_.starts_with("Atomic") ? std::optional(Terms{atomic()}) : std::nullopt;
    }

private:
    [[nodiscard]] ImageAccess accessAt(std::size_t first) const {
        const ImageDimension dimension = resource_.dimension();
        return {x_[0], dimension, x_.scalars(first, axesOf(dimension) + (resource_.isArrayed() ? 1 : 0))};
    }

    Terms withStatus(Terms texel) {
        texel.push_back(builder_.constant(kUint, 0));
        return texel;
    }

    /// After the offsets come the reference, then the bias, level or gradients, then the clamp, as far as it has them.
    ImageAccess sampling() {
        ImageAccess access = accessAt(2);
        access.offsets = x_.scalars(6, 3);
        std::size_t next = 9;
        if (contains(name_, "Cmp"))
            access.reference = x_[next++];
        if (name_.ends_with("Bias"))
            access.bias = x_[next++];
        if (contains(name_, "Level"))
            access.level = name_.ends_with("Zero") ? builder_.constant(kFloat, 0) : x_[next++];
        for (std::size_t along = 0; along < 2 && name_.ends_with("Grad"); ++along, next += 3)
            access.gradients.at(along) = x_.scalars(next, 3);
        if (next < x_.arguments.size() && x_.has(next))
            access.leastLevel = x_[next];
        return access;
    }

    Terms gatherFour() {
        ImageAccess access = accessAt(2);
        access.offsets = x_.scalars(6, 2);
        if (name_.ends_with("Cmp"))
            access.reference = x_[9];
        Terms terms;
        for (std::uint32_t corner = 0; corner < kChannels; ++corner)
            terms.push_back(gather(access, x_.results.at(0), x_.literal(8), corner));
        return terms;
    }

    [[nodiscard]] ImageAccess texelToLoad() const {
        ImageAccess access = accessAt(2);
        access.offsets = x_.scalars(5, 3);
        if (x_.has(1) && !resource_.isMultisampled())
            access.level = x_[1];
        return access;
    }

    Terms store() {
        const std::size_t first = name_ == "BufferStore" ? 3 : 4;
        for (std::uint32_t channel = 0; channel < kChannels; ++channel)
            if ((x_.literal(first + kChannels) >> channel & 1U) != 0)
                writeTexel(accessAt(1), channel, x_[first + channel]);
        return {};
    }

    /// Each axis and then the layers. The fourth is the number of levels or samples.
    Terms dimensions() {
        const Term level = x_.has(1) ? x_[1] : Term{};
        const std::size_t axes = resource_.isCube() ? 2 : axesOf(resource_.dimension());
        Terms sizes;
        for (std::size_t axis = 0; axis < axes; ++axis)
            sizes.push_back(extentOf(x_[0], static_cast<ImageExtent>(axis), level));
        if (resource_.isArrayed())
            sizes.push_back(extentOf(x_[0], resource_.isCube() ? ImageExtent::Cubes : ImageExtent::Layers, level));
        sizes.resize(kChannels - 1, builder_.constant(kUint, 0));
        sizes.push_back(resource_.isMultisampled() ? builder_.constant(kUint, 1)
                                                   : extentOf(x_[0], ImageExtent::Levels));
        return sizes;
    }

    Term atomic() {
        const bool isBinary = name_ == "AtomicBinOp";
        const ImageAccess texel = accessAt(isBinary ? 2 : 1);
        const auto kind = isBinary ? static_cast<AtomicKind>(x_.literal(1)) : AtomicKind::CompareExchange;
        beginAtomic(builder_);
        const Term old = fetch(texel, x_[5].type, 1).front();
        writeTexel(texel, 0, afterAtomic(kind, old, x_[5], x_[4]).as(old.type.kind));
        return old;
    }

    const DxOperation& x_;
    std::string_view name_;
    ResourceType resource_;
    Builder& builder_;
};

} // namespace

std::optional<Terms> lowerDxImage(DxilShader& shader, const DxOperation& operation) {
    if (operation.name == "CheckAccessFullyMapped")
        return Terms{shader.builder.constant(kBool, 1)};
    if (operation.handle == nullptr)
        return std::nullopt;
    const ResourceType resource = shader.handles.typeOf(operation.handle);
    return resource.layout() == Layout::Image ? ImageCall(operation, resource).lower() : std::nullopt;
}

} // namespace passlens::stepper
