// What LLVM's types and values have become in an `Executable`.
#pragma once

#include "core/formats/llvm/executable/ir_types.h"

namespace llvm {
class Argument;
class Constant;
class DataLayout;
class GEPOperator;
class Module;
class Value;
} // namespace llvm

namespace passlens::stepper {

/// How far a value is traced back. Code that cannot be reached may define one by itself.
inline constexpr int kLongestChain = 64;

class IrValues {
public:
    /// Sets up the module's globals.
    IrValues(const llvm::Module& module, Builder& target, bool isHighLevel);

    Builder& builder;
    /// DXC's IR from before its dxilgen pass.
    const bool isHighLevel;

    Index shapeOf(llvm::Type& type);
    /// The distance between two of them in an array.
    std::uint64_t strideOf(llvm::Type& type) { return extentOf(type).size; }
    Operand value(const llvm::Value& value);
    Terms terms(const llvm::Value* value) { return builder.termsOf(this->value(*value)); }
    Term scalar(const llvm::Value* value) { return terms(value).at(0); }
    /// The same, but the builder knows an integer constant or an undef for what it is.
    Terms literalTerms(const llvm::Value* value);
    /// For a pointer whose address is known before it runs.
    void place(const llvm::Value& pointer, const Term& address, llvm::Type& pointee);
    /// The same, with a new local variable.
    void allocate(const llvm::Value& pointer, llvm::Type& pointee);
    /// Null if it cannot be told.
    [[nodiscard]] llvm::Type* pointeeOf(const llvm::Value* pointer) const;
    Term addressOf(const llvm::GEPOperator& element);

private:
    struct Extent {
        std::uint64_t size = 0;
        std::uint64_t alignment = 1;
        std::vector<std::uint64_t> offsets; ///< Of a struct's members.
    };

    const Extent& extentOf(llvm::Type& type);
    std::uint64_t offsetOf(llvm::Type& structure, const llvm::Value* member);
    void flatten(const llvm::Constant& constant, std::vector<Cell>& cells);
    std::uint64_t constantAddressOf(const llvm::Value& constant);

    const llvm::DataLayout& layout_;
    std::unordered_map<const llvm::Type*, Extent> extents_;
    std::unordered_map<const llvm::Type*, Index> shapes_;
    std::unordered_map<const llvm::Value*, Operand> values_;
    std::unordered_map<const llvm::Value*, llvm::Type*> pointees_;
};

Terms forEachComponent(IrValues& values, const std::vector<const llvm::Value*>& operands,
                       const std::function<Term(const Terms&)>& each);

/// What each call passes for it.
std::vector<const llvm::Value*> valuesPassedFor(const llvm::Argument& parameter);
/// Unlike LLVM's own, this keeps a step to a first member.
const llvm::Value* withoutCasts(const llvm::Value* pointer);

} // namespace passlens::stepper
