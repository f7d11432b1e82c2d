// Loads and stores, through any pointer.
//
// DXC's high-level IR has pointers that are no addresses: to a texel, to some of a matrix's scalars, to a resource, or
// into a buffer, whose layout is not LLVM's. Those have no value at run time. Each use is traced back to the subscript
// that it came from, and goes scalar by scalar.
#pragma once

#include "core/formats/llvm/executable/entry_parameters.h"

namespace passlens::stepper {

class Pointers {
public:
    /// A pointer, as indexes into what another points to.
    struct Path {
        const llvm::Value* root = nullptr;
        llvm::Type* type = nullptr; ///< What the root is taken to point to; null until a step or an access says.
        Terms steps;
    };

    Pointers(DxilShader& shader, EntryParameters& parameters)
        : shader_(shader), values_(shader.values), builder_(shader.builder), parameters_(parameters) {}

    /// Whether its value is the address of something that is laid out as its type says.
    [[nodiscard]] bool isPlain(const llvm::Value* pointer) const;
    /// Null if it cannot be told.
    [[nodiscard]] llvm::Type* pointeeOf(const llvm::Value* pointer) const;

    Terms load(const llvm::Value* pointer, llvm::Type& type);
    void store(const llvm::Value* pointer, llvm::Type& type, const Terms& terms);
    void store(const llvm::Value* pointer, const llvm::Value& value);
    void copy(const llvm::Value* target, const llvm::Value* source, const llvm::Value* bytes);
    /// An argument or a result. What a pointer that is not plain leads to is copied, if `parameter` only reads it.
    Operand passed(const llvm::Value& value, const llvm::Argument* parameter = nullptr);

    /// The subscript of a texture or a typed buffer, if that is what the pointer comes from.
    [[nodiscard]] const llvm::CallInst* texelOf(const llvm::Value* pointer) const;
    /// For any other pointer to a scalar.
    StoredScalar scalarAt(const llvm::Value* pointer, llvm::Type& type);
    /// Those of a value at this address in a buffer.
    std::vector<StoredScalar> scalarsInBuffer(const Term& address, llvm::Type& type);

private:
    Path pathOf(const llvm::Value* pointer, llvm::Type* pointee);
    StoredScalar scalarAt(const Path& path, const Terms& steps, Numeric type);
    StoredScalar scalarInBuffer(Term address, Layout layout, llvm::Type& type, const Terms& steps);
    StoredScalar scalarInMatrix(const llvm::CallInst& subscript, const Terms& steps, Numeric type);

    DxilShader& shader_;
    IrValues& values_;
    Builder& builder_;
    EntryParameters& parameters_;
};

} // namespace passlens::stepper
