// What LLVM's types and values have become in an `Executable`.
#pragma once

#include "core/formats/llvm/executable/dxil_interface.h"

namespace llvm {
class CallInst;
class Constant;
class DataLayout;
class Value;
} // namespace llvm

namespace passlens::stepper {

class IrValues {
public:
    /// Sets up the module's globals.
    IrValues(const llvm::Module& module, Builder& target);

    Builder& builder;
    const llvm::DataLayout& layout;

    Index shapeOf(llvm::Type& type);
    Operand value(const llvm::Value& value);
    Terms terms(const llvm::Value* value) { return builder.termsOf(this->value(*value)); }
    Term scalar(const llvm::Value* value) { return terms(value).at(0); }
    /// For an allocation, whose address is known before it runs.
    void place(const llvm::Value& value, const Term& address, Index pointee);

private:
    void flatten(const llvm::Constant& constant, std::vector<Cell>& cells);

    std::unordered_map<const llvm::Type*, Index> shapes_;
    std::unordered_map<const llvm::Value*, Operand> values_;
};

Terms forEachComponent(IrValues& values, const std::vector<const llvm::Value*>& operands,
                       const std::function<Term(const Terms&)>& each);

/// A call of `dx.op`. These give the scalars of the result, or nothing if the operation is not of their kind.
std::optional<Terms> lowerDxArithmetic(IrValues& values, const llvm::CallInst& call, std::string_view name);
std::optional<Terms> lowerDxResource(IrValues& values, DxilInterface& interface, const llvm::CallInst& call,
                                     std::string_view name);

} // namespace passlens::stepper
