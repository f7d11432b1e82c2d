// The numbers that both debug sets give to flags, encodings and operations.
#pragma once

#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>

#include <cstdint>
#include <string_view>

namespace passlens::spirv {

inline constexpr std::uint32_t kFlagProtected = NonSemanticShaderDebugInfo100FlagIsProtected;
inline constexpr std::uint32_t kFlagPrivate = NonSemanticShaderDebugInfo100FlagIsPrivate;
inline constexpr std::uint32_t kFlagPublic = NonSemanticShaderDebugInfo100FlagIsPublic;
inline constexpr std::uint32_t kFlagIsLocal = NonSemanticShaderDebugInfo100FlagIsLocal;
inline constexpr std::uint32_t kFlagIsDefinition = NonSemanticShaderDebugInfo100FlagIsDefinition;
inline constexpr std::uint32_t kFlagForwardDeclared = NonSemanticShaderDebugInfo100FlagFwdDecl;
inline constexpr std::uint32_t kFlagArtificial = NonSemanticShaderDebugInfo100FlagArtificial;
inline constexpr std::uint32_t kFlagExplicit = NonSemanticShaderDebugInfo100FlagExplicit;
inline constexpr std::uint32_t kFlagPrototyped = NonSemanticShaderDebugInfo100FlagPrototyped;
inline constexpr std::uint32_t kFlagObjectPointer = NonSemanticShaderDebugInfo100FlagObjectPointer;
inline constexpr std::uint32_t kFlagStaticMember = NonSemanticShaderDebugInfo100FlagStaticMember;
inline constexpr std::uint32_t kFlagLValueReference = NonSemanticShaderDebugInfo100FlagLValueReference;
inline constexpr std::uint32_t kFlagRValueReference = NonSemanticShaderDebugInfo100FlagRValueReference;
inline constexpr std::uint32_t kFlagOptimised = NonSemanticShaderDebugInfo100FlagIsOptimized;
inline constexpr std::uint32_t kFlagEnumClass = NonSemanticShaderDebugInfo100FlagIsEnumClass;
inline constexpr std::uint32_t kFlagPassByValue = NonSemanticShaderDebugInfo100FlagTypePassByValue;
inline constexpr std::uint32_t kFlagPassByReference = NonSemanticShaderDebugInfo100FlagTypePassByReference;

enum class Encoding : std::uint8_t {
    Unspecified = NonSemanticShaderDebugInfo100Unspecified,
    Address = NonSemanticShaderDebugInfo100Address,
    Boolean = NonSemanticShaderDebugInfo100Boolean,
    Float = NonSemanticShaderDebugInfo100Float,
    Signed = NonSemanticShaderDebugInfo100Signed,
    SignedChar = NonSemanticShaderDebugInfo100SignedChar,
    Unsigned = NonSemanticShaderDebugInfo100Unsigned,
    UnsignedChar = NonSemanticShaderDebugInfo100UnsignedChar,
};
enum class CompositeTag : std::uint8_t {
    Class = NonSemanticShaderDebugInfo100Class,
    Structure = NonSemanticShaderDebugInfo100Structure,
    Union = NonSemanticShaderDebugInfo100Union,
};
enum class Qualifier : std::uint8_t {
    Const = NonSemanticShaderDebugInfo100ConstType,
    Volatile = NonSemanticShaderDebugInfo100VolatileType,
    Restrict = NonSemanticShaderDebugInfo100RestrictType,
    Atomic = NonSemanticShaderDebugInfo100AtomicType,
};
enum class Operation : std::uint8_t {
    Deref = NonSemanticShaderDebugInfo100Deref,
    Plus = NonSemanticShaderDebugInfo100Plus,
    Minus = NonSemanticShaderDebugInfo100Minus,
    PlusUconst = NonSemanticShaderDebugInfo100PlusUconst,
    BitPiece = NonSemanticShaderDebugInfo100BitPiece,
    Swap = NonSemanticShaderDebugInfo100Swap,
    Xderef = NonSemanticShaderDebugInfo100Xderef,
    StackValue = NonSemanticShaderDebugInfo100StackValue,
    Constu = NonSemanticShaderDebugInfo100Constu,
    Fragment = NonSemanticShaderDebugInfo100Fragment,
};

/// An OpModuleProcessed with this text says that the debug info follows LLVM's conventions: functions are told apart
/// by their linkage names, and code with a scope and no line is at line 0 on purpose.
inline constexpr std::string_view kFromLlvmNote = "PassLens: debug info from LLVM IR";

} // namespace passlens::spirv
