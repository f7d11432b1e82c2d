// A DXIL shader's inputs and outputs, as objects of an `Executable`.
#pragma once

#include "core/formats/llvm/executable/entry_point.h"

namespace passlens::stepper {

/// Where one scalar is, and what it is there.
struct StoredScalar {
    Term address;
    Numeric type;

    [[nodiscard]] Term load(Numeric wanted) const;
    void store(const Term& value) const;
};

struct SignatureElement {
    bool isOutput = false;
    std::string semantic; ///< Canonical, with the index of its first row.
    Numeric type = kUint;
    std::uint32_t rows = 1;
    std::uint32_t columns = 1;
    std::uint32_t vertices = 0; ///< If there is one for each vertex or primitive.
    bool isFlat = false;
    std::string name; ///< Of one that has no semantic in HLSL.
    Index rayField = kNone;

    auto operator<=>(const SignatureElement& other) const {
        return std::tie(isOutput, semantic, name, rows, columns, vertices) <=>
               std::tie(other.isOutput, other.semantic, other.name, other.rows, other.columns, other.vertices);
    }
};

/// The input of this semantic, if DXIL reads it by an operation of its own.
std::optional<SignatureElement> systemValueOf(std::string_view semantic);
/// The input that this operation of dx.op reads.
std::optional<SignatureElement> systemValueReadBy(std::string_view operation);

class Signatures {
public:
    enum class Kind : std::uint8_t { Input, Output, PatchConstantOrPrimitive };

    Signatures(const EntryPoint& entry, Builder& builder) : entry_(entry), builder_(builder) {}

    /// `type` is what the code takes it for, since a minimum precision may have either width.
    [[nodiscard]] SignatureElement element(Kind kind, std::uint64_t id, Numeric type) const;
    /// An object is made when it is first asked for. `vertex` counts only for an element that has vertices.
    StoredScalar scalarOf(const SignatureElement& element, const Term& row, const Term& column,
                          const Term& vertex = {});

    /// The number of this invocation's control point in a hull shader.
    Term controlPoint();
    /// A mesh shader's indexes, with so many for each primitive.
    [[nodiscard]] SignatureElement indices(std::uint32_t corners) const {
        return {.isOutput = true, .columns = corners, .vertices = entry_.outputPrimitives, .name = "indices"};
    }

private:
    const EntryPoint& entry_;
    Builder& builder_;
    std::map<SignatureElement, StoredScalar> objects_;
};

} // namespace passlens::stepper
