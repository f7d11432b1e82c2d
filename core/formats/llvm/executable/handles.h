// Which resource a handle stands for. At run time, a handle is its resource's address.
#pragma once

#include "core/formats/llvm/executable/ir_values.h"
#include "core/formats/llvm/executable/resources.h"

namespace llvm {
class CallInst;
} // namespace llvm

namespace passlens::stepper {

class Handles {
public:
    Handles(IrValues& values, Resources& resources) : values_(values), resources_(resources) {}

    /// The result of `name`, an operation of dx.op that makes or annotates a handle.
    Term create(const llvm::CallInst& call, std::string_view name);
    /// What a resource's global holds, or an element of it. Undefined for a resource that is not listed.
    Term ofGlobal(const llvm::Value* pointer);
    Term fromHeap(const ResourceType& type, const Term& index);

    [[nodiscard]] ResourceType typeOf(const llvm::Value* handle) const;
    /// In high-level IR, the type that a buffer or a texture holds.
    static llvm::Type& elementTypeOf(const llvm::Value* handle);
    /// The address of a structured buffer's counter.
    Term counterOf(const llvm::Value* handle);

private:
    /// Null if it takes a run to tell.
    [[nodiscard]] const Resource* resourceOf(const llvm::Value* handle) const;

    IrValues& values_;
    Resources& resources_;
};

/// The global that a pointer leads into, if that has no memory: a resource, or a member of a constant buffer.
const llvm::Value* externalGlobalOf(const llvm::Value* pointer);

} // namespace passlens::stepper
