// What the parts of DXIL's lowering share, and the operations of dx.op.
#pragma once

#include "core/formats/llvm/executable/handles.h"
#include "core/formats/llvm/executable/signatures.h"
#include "core/formats/llvm/module.h"

namespace passlens::stepper {

/// One operation of dx.op: a call of it, or what dxilgen would make of a high-level one.
struct DxOperation {
    std::string_view name;
    std::vector<Terms> arguments; ///< After the opcode.
    std::vector<Numeric> results;
    const llvm::Value* handle = nullptr;    ///< The argument that names its resource.
    llvm::Type* pointee = nullptr;          ///< Of the payload that it takes or gives, where that is known.
    std::uint32_t usedResults = UINT32_MAX; ///< A bit for each.

    Term operator[](std::size_t position) const { return arguments.at(position).at(0); }
    /// Throws `Unsupported` unless it is a constant.
    [[nodiscard]] std::uint64_t literal(std::size_t position) const;
    /// Whether it is other than undef.
    [[nodiscard]] bool has(std::size_t position) const;
    /// Of the arguments from `first`, up to the first that is undef.
    [[nodiscard]] Terms scalars(std::size_t first, std::size_t most = SIZE_MAX) const;
};

class DxilShader {
public:
    /// `described` has the metadata, and must outlive this.
    DxilShader(const llvm::Module& module, const llvm::Module& described, std::string_view entryName, Builder& target);

    Builder& builder;
    IrValues values;
    const std::vector<EntryPoint> entries;
    const EntryPoint entry;
    Annotations annotations;
    Resources resources;
    Signatures signatures;
    Handles handles;
    const bool commitsProceduralHits;
    std::uint32_t queries = 0; ///< The ray queries that have been allocated so far.
    /// Of the operations that were performed since this was last reset, if any is approximate.
    std::optional<Approximation> approximation;

    /// These give the scalars of the result.
    Terms perform(const DxOperation& operation);
    Terms perform(const llvm::CallInst& call, std::string_view name);
    /// Adds an operation to `approximation`.
    void approximate(Approximation::Kind kind, const DxOperation& operation);
    /// Of the element of a structured buffer, or the byte of a raw one.
    Term addressIn(const llvm::Value* handle, const Term& index);
    /// The address of a struct that passes from one shader to another. There is one object for each name.
    Term payload(Object::Kind kind, const std::string& name, llvm::Type& type);
    /// The shape of such a struct, with the names of its members.
    Index shapeOfPayload(llvm::Type& type);

private:
    std::map<std::string, Term> payloads_;
};

/// With DXIL's numbers, and one more.
enum class AtomicKind : std::uint8_t { Add, And, Or, Xor, IMin, IMax, UMin, UMax, Exchange, CompareExchange };

/// What takes the place of `old`.
Term afterAtomic(AtomicKind kind, const Term& old, const Term& value, const Term& comparand);
/// Gives the value that was there.
Term lowerAtomic(const Term& address, AtomicKind kind, const Term& value, const Term& comparand = {});

/// An input at an offset from the pixel's centre, in sixteenths of a pixel.
Term snapped(const Term& input, const Term& across, const Term& down);
/// Gives the ray-tracing shaders their payloads and attributes, and lists those that can be called.
void bindRayShaders(DxilShader& shader, const llvm::Module& module, const ir::Module& described,
                    const std::function<Index(const llvm::Function&)>& positionOf);

// These give nothing if the operation is not of their kind.
std::optional<Terms> lowerDxArithmetic(DxilShader& shader, const DxOperation& operation);
std::optional<Terms> lowerDxBuffer(DxilShader& shader, const DxOperation& operation);
std::optional<Terms> lowerDxCooperation(DxilShader& shader, const DxOperation& operation);
std::optional<Terms> lowerDxImage(DxilShader& shader, const DxOperation& operation);
std::optional<Terms> lowerDxRay(DxilShader& shader, const DxOperation& operation);
std::optional<Terms> lowerDxStage(DxilShader& shader, const DxOperation& operation);

} // namespace passlens::stepper
