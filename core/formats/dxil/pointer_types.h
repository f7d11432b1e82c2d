// Works out what each pointer points to, which LLVM 3.7 wants in the pointer's type.
#pragma once

#include <unordered_map>

namespace llvm {
class DominatorTree;
class Function;
class Instruction;
class Module;
class Type;
class Use;
class Value;
} // namespace llvm

namespace passlens::dxil {

/// A pointer that is kept in memory, or of which nothing is known, points to bytes.
class PointerTypes {
public:
    /// Adds a bitcast wherever an instruction's result or an argument is used as another type than its own.
    explicit PointerTypes(llvm::Module& module);

    llvm::Type* pointeeOf(const llvm::Value& pointer);
    llvm::Type* pointeeOfResult(const llvm::Function& function);
    /// What the user needs this operand to point to; null if anything will do.
    llvm::Type* wantedBy(const llvm::Use& use);

private:
    llvm::Instruction* nearestCast(llvm::Value& pointer, const llvm::Type* pointee, const llvm::Instruction& user,
                                   const llvm::DominatorTree& tree);
    llvm::Type* infer(const llvm::Value& pointer);
    llvm::Type* firstWanted(const llvm::Value& pointer);

    llvm::Type* byte_;
    std::unordered_map<const llvm::Value*, llvm::Type*> pointees_;
    std::unordered_map<const llvm::Function*, llvm::Type*> results_;
};

} // namespace passlens::dxil
