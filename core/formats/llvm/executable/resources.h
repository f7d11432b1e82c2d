// A DXIL shader's resources, as objects of an `Executable`.
#pragma once

#include "core/exec/texture.h"
#include "core/formats/llvm/executable/annotations.h"

namespace passlens::stepper {

/// With DXIL's numbers.
enum class ResourceKind : std::uint8_t {
    Invalid,
    Texture1D,
    Texture2D,
    Texture2DMS,
    Texture3D,
    TextureCube,
    Texture1DArray,
    Texture2DArray,
    Texture2DMSArray,
    TextureCubeArray,
    TypedBuffer,
    RawBuffer,
    StructuredBuffer,
    CBuffer,
    Sampler,
    TBuffer,
    RTAccelerationStructure,
};

/// What is known of a handle before the shader runs.
struct ResourceType {
    ResourceKind kind = ResourceKind::Invalid;
    bool isUav = false;
    std::uint32_t stride = 0;
    Index element = kNone; ///< The shape of a structured buffer's, where it is known.

    [[nodiscard]] Layout layout() const;
    [[nodiscard]] ImageDimension dimension() const;
    [[nodiscard]] bool isCube() const {
        return kind == ResourceKind::TextureCube || kind == ResourceKind::TextureCubeArray;
    }
    [[nodiscard]] bool isMultisampled() const {
        return kind == ResourceKind::Texture2DMS || kind == ResourceKind::Texture2DMSArray;
    }
    [[nodiscard]] bool isArrayed() const {
        return kind >= ResourceKind::Texture1DArray && kind <= ResourceKind::TextureCubeArray;
    }
};

struct Resource : ResourceType {
    std::string name;
    std::uint64_t resourceClass = 0;
    std::uint64_t id = 0;
    std::uint64_t space = 0;
    std::uint64_t firstRegister = 0;
    std::uint32_t bindings = 1;
    std::string symbol;
    Term address;
};

class Resources {
public:
    static constexpr std::string_view kHeapName = "ResourceDescriptorHeap";

    Resources(const llvm::Module& module, Annotations& annotations, Builder& builder);

    [[nodiscard]] const std::vector<Resource>& all() const { return all_; }
    /// The descriptor heap, as an array of resources of this type.
    Term heapOf(const ResourceType& type);
    Term counterOf(std::string_view resource);

private:
    void add(const llvm::MDNode& row, std::uint64_t resourceClass);

    Builder& builder_;
    Annotations& annotations_;
    std::vector<Resource> all_;
    std::map<std::pair<Layout, std::uint32_t>, Term> heaps_;
    std::map<std::string, Term> counters_;
};

} // namespace passlens::stepper
