// What the typed pointers of old bitcode pointed to, where no instruction says so. Today's loader forgets it, and
// DXIL's reflection and function signatures depend on it, so it is kept in metadata.
#pragma once

namespace llvm {
class Constant;
class Function;
class Metadata;
class Module;
class Type;
struct ParserCallbacks;
} // namespace llvm

namespace passlens::ir {

inline constexpr const char* kPointeesKind = "passlens.pointees";
inline constexpr const char* kTypedPointerMark = "typed pointer";

void rememberPointees(llvm::ParserCallbacks& callbacks);
/// Debug info has no use for them. Call this after loading.
void forgetPointeesInDebugInfo(llvm::Module& module);

/// Of the result, at position 0, or of a parameter. Null if it is not known.
llvm::Type* pointeeIn(const llvm::Function& function, unsigned position);

struct TypedConstant {
    llvm::Constant* pointer = nullptr;
    llvm::Type* pointee = nullptr;
};

/// Empty unless `metadata` stands for a pointer to a struct.
TypedConstant typedConstantOf(const llvm::Metadata* metadata);

} // namespace passlens::ir
