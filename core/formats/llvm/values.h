// What LLVM's types, constants and pointers are, apart from their names and numbers.
#pragma once

#include "core/model/types.h"

#include <unordered_map>

namespace llvm {
class DataLayout;
class Instruction;
class Type;
class Value;
} // namespace llvm

namespace passlens::ir {

class Values {
public:
    Hash hashOfType(const llvm::Type* type);
    /// 0 for what is defined inside a function.
    Hash hashOfValue(const llvm::Value* value);
    Hash operationOf(const llvm::Instruction& instruction);
    Hash formOf(const llvm::Instruction& instruction, Hash operation);

private:
    std::unordered_map<const void*, Hash> known_;
};

/// 0 if the type holds anything opaque.
std::int64_t scalarsIn(const llvm::Type* type);
/// The allocation or argument that `pointer` leads into, and the scalars that a value of `type` covers there.
std::pair<const llvm::Value*, ScalarRange> targetOf(const llvm::Value* pointer, llvm::Type* type,
                                                    const llvm::DataLayout& layout);
/// "0.5", "(1, 0, 0)", "@albedoMap"
std::string constantText(const llvm::Value* constant);
/// "fetchAlbedo" for a name that DXC has mangled.
std::string plainName(std::string_view symbol);

} // namespace passlens::ir
