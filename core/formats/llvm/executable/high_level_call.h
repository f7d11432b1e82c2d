// One call of dx.hl, which is lowered into the operations of dx.op that dxilgen would make of it, in the same order, so
// that the stages before and after that pass round alike.
#pragma once

#include "core/formats/llvm/executable/pointers.h"

namespace passlens::stepper {

class HighLevelCall {
public:
    HighLevelCall(DxilShader& shader, Pointers& pointers, const llvm::CallInst& call);

    DxilShader& shader;
    Builder& builder;
    Pointers& pointers;
    const llvm::CallInst& call;
    const std::uint64_t opcode;
    /// The intrinsic's; empty in the other groups.
    const std::string_view name;

    /// Arguments are counted from after the opcode.
    [[nodiscard]] unsigned size() const;
    [[nodiscard]] const llvm::Value* argument(unsigned position) const;
    [[nodiscard]] llvm::Type& typeOf(unsigned position) const;
    Terms operator[](unsigned position) const;
    [[nodiscard]] std::vector<Terms> arguments() const;
    /// Of each scalar of the result.
    [[nodiscard]] std::vector<Numeric> results() const;

    /// Without `results`, it gives as many as its first argument has, of that type.
    [[nodiscard]] Terms dx(std::string_view operation, std::vector<Terms> arguments,
                           std::vector<Numeric> results = {}) const;
    /// With the resource in the first argument, and a scalar for each further one.
    [[nodiscard]] Terms dxOnResource(std::string_view operation, const Terms& scalars,
                                     std::vector<Numeric> results) const;
    /// For a call whose last argument points to a payload.
    [[nodiscard]] Terms dxWithPayload(std::string_view operation) const;
    /// The scalars of these arguments, or of what they point to.
    [[nodiscard]] Terms valuesOf(unsigned first, unsigned end) const;
    /// Sets an `out` parameter, to whose type the terms are converted.
    void give(unsigned position, Terms terms) const;

    // For a subscript of a texture or a typed buffer.
    [[nodiscard]] Terms loadTexel(const llvm::Type& type) const;
    void storeTexel(Terms terms) const;
};

/// The scalars of the result; nothing for a pointer that has no value.
std::optional<Terms> lowerHighLevel(DxilShader& shader, Pointers& pointers, EntryParameters& parameters,
                                    const llvm::CallInst& call);

// These give nothing if the call is not of their kind.
std::optional<Terms> lowerMatrixOperation(const HighLevelCall& x, std::string_view group);
std::optional<Terms> lowerMathIntrinsic(const HighLevelCall& x);
std::optional<Terms> lowerResourceMethod(const HighLevelCall& x);
std::optional<Terms> lowerCooperativeIntrinsic(const HighLevelCall& x);
std::optional<Terms> lowerRayIntrinsic(const HighLevelCall& x);
std::optional<Terms> lowerOutputIntrinsic(const HighLevelCall& x, EntryParameters& parameters);

Term isNonzero(const Term& x);

} // namespace passlens::stepper
