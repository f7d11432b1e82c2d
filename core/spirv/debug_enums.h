// The numbers that both debug sets give to flags, encodings and operations.
#pragma once

#include <cstdint>
#include <string_view>

namespace passlens::spirv {

inline constexpr std::uint32_t kFlagProtected = 0x1;
inline constexpr std::uint32_t kFlagPrivate = 0x2;
inline constexpr std::uint32_t kFlagPublic = 0x3;
inline constexpr std::uint32_t kFlagIsLocal = 0x4;
inline constexpr std::uint32_t kFlagIsDefinition = 0x8;
inline constexpr std::uint32_t kFlagForwardDeclared = 0x10;
inline constexpr std::uint32_t kFlagArtificial = 0x20;
inline constexpr std::uint32_t kFlagExplicit = 0x40;
inline constexpr std::uint32_t kFlagPrototyped = 0x80;
inline constexpr std::uint32_t kFlagObjectPointer = 0x100;
inline constexpr std::uint32_t kFlagStaticMember = 0x200;
inline constexpr std::uint32_t kFlagLValueReference = 0x800;
inline constexpr std::uint32_t kFlagRValueReference = 0x1000;
inline constexpr std::uint32_t kFlagOptimised = 0x2000;
inline constexpr std::uint32_t kFlagEnumClass = 0x4000;
inline constexpr std::uint32_t kFlagPassByValue = 0x8000;
inline constexpr std::uint32_t kFlagPassByReference = 0x10000;

enum class Encoding : std::uint8_t { Unspecified, Address, Boolean, Float, Signed, SignedChar, Unsigned, UnsignedChar };
enum class CompositeTag : std::uint8_t { Class, Structure, Union };
enum class Qualifier : std::uint8_t { Const, Volatile, Restrict, Atomic };
enum class Operation : std::uint8_t {
    Deref,
    Plus,
    Minus,
    PlusUconst,
    BitPiece,
    Swap,
    Xderef,
    StackValue,
    Constu,
    Fragment
};

/// An OpModuleProcessed with this text says that the debug info follows LLVM's conventions: functions are told apart
/// by their linkage names, and code with a scope and no line is at line 0 on purpose.
inline constexpr std::string_view kFromLlvmNote = "PassLens: debug info from LLVM IR";

} // namespace passlens::spirv
