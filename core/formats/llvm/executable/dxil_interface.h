// A DXIL shader's entry point, signatures and resources, as objects of an `Executable`.
#pragma once

#include "core/exec/builder.h"

namespace llvm {
class MDNode;
class Module;
class Type;
} // namespace llvm

namespace passlens::stepper {

/// Throws `Unsupported` for what is no number or pointer.
Numeric numericOf(const llvm::Type& type);

class DxilInterface {
public:
    enum class Layout : std::uint8_t { Image, Words, Structured, Constants };

    struct Resource {
        std::string name;
        Layout layout = Layout::Image;
        std::uint64_t resourceClass = 0;
        std::uint64_t id = 0;
        std::uint64_t space = 0;
        std::uint64_t firstRegister = 0;
        std::uint32_t bindings = 1;
        std::uint32_t stride = 0;
        Term address;
        Index element = kNone; ///< The shape of a structured buffer's, where it is known.
    };

    DxilInterface(const llvm::Module& module, std::string_view entry, Builder& builder);

    std::string entryName;
    std::vector<Resource> resources;

    /// What a buffer holds for a number of this type: 32 bits for a minimum precision.
    [[nodiscard]] Numeric storedTypeOf(Numeric type) const;
    /// The address of one scalar of a signature element.
    Term element(bool isOutput, std::uint64_t id, const Term& row, const Term& column, Numeric type);
    /// The address of an input that no signature lists, such as a thread's id.
    Term systemValue(const std::string& semantic, std::uint32_t components);
    /// What a handle from the descriptor heap is, once its annotation has said.
    const Resource& heapOf(std::uint64_t kind, std::uint32_t stride);
    Term counterOf(const Resource& resource);

private:
    struct Member {
        std::string name;
        std::uint64_t offset = 0;
        bool isSigned = false;
        std::uint32_t rows = 0; ///< Of a matrix.
        std::uint32_t columns = 0;
        bool isRowMajor = false;
    };

    static Member memberOf(const llvm::MDNode* annotation);
    void readEntryPoint(const llvm::MDNode& entry);
    void addResource(const llvm::MDNode& row, std::uint64_t resourceClass);
    Index shapeOf(const llvm::Type& type, const Member& member, Layout layout);
    Index shapeOfStruct(const llvm::Type& type, Layout layout);
    [[nodiscard]] std::uint64_t alignmentOf(Index shape) const;

    Builder& builder_;
    bool usesMinPrecision_;
    const llvm::MDNode* signatures_ = nullptr;
    std::map<const llvm::Type*, const llvm::MDNode*> annotations_;
    std::map<std::string, Term> objects_;
    std::map<std::pair<std::uint64_t, std::uint32_t>, Resource> heaps_;
};

} // namespace passlens::stepper
