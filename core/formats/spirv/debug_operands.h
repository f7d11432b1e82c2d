// The positions of the debug instructions' own operands, by the specification's names.
#pragma once

#include <cstdint>

namespace passlens::spirv {

// clang-format off
struct DebugCompilationUnit { enum : std::uint8_t { Version, DwarfVersion, Source, Language }; };
struct DebugSource { enum : std::uint8_t { File, Text }; };
struct DebugSourceContinued { enum : std::uint8_t { Text }; };
struct DebugTypeBasic { enum : std::uint8_t { Name, Size, Encoding }; };
/// A pointer, qualifier, array, vector or matrix.
struct DebugTypeDerived { enum : std::uint8_t { Base, Count }; };
struct DebugTypedef { enum : std::uint8_t { Name, Base }; };
struct DebugTypeEnum { enum : std::uint8_t { Name, Underlying, Source, Line, Column, Parent, Size }; };
struct DebugTypeComposite {
    enum : std::uint8_t { Name, Tag, Source, Line, Column, Parent, LinkageName, Size, Flags, Members };
};
/// OpenCL.DebugInfo.100 has the owner ahead of `Offset`.
struct DebugTypeMember { enum : std::uint8_t { Name, Type, Source, Line, Column, Offset, Size, Flags }; };
/// OpenCL.DebugInfo.100 has the child ahead of `Parent`.
struct DebugTypeInheritance { enum : std::uint8_t { Parent, Offset, Size, Flags }; };
struct DebugTypeTemplate { enum : std::uint8_t { Target, Parameters }; };
struct DebugTypeTemplateParameter { enum : std::uint8_t { Name, ActualType }; };
struct DebugGlobalVariable {
    enum : std::uint8_t { Name, Type, Source, Line, Column, Parent, LinkageName, Variable, Flags };
};
struct DebugLocalVariable { enum : std::uint8_t { Name, Type, Source, Line, Column, Parent, Flags, ArgNumber }; };
/// Only OpenCL.DebugInfo.100 has `Function`.
struct DebugFunction {
    enum : std::uint8_t { Name, Type, Source, Line, Column, Parent, LinkageName, Flags, ScopeLine, Function };
};
struct DebugFunctionDefinition { enum : std::uint8_t { Function, Definition }; };
struct DebugLexicalBlock { enum : std::uint8_t { Source, Line, Column, Parent, Name }; };
struct DebugLexicalBlockDiscriminator { enum : std::uint8_t { Source, Discriminator, Parent }; };
struct DebugScope { enum : std::uint8_t { Scope, InlinedAt }; };
struct DebugInlinedAt { enum : std::uint8_t { Line, Scope, Inlined }; };
struct DebugLine { enum : std::uint8_t { Source, LineStart, LineEnd, ColumnStart, ColumnEnd }; };
/// `DebugDeclare` and `DebugValue`.
struct DebugRecord { enum : std::uint8_t { Variable, Value, Expression, Indexes }; };
struct DebugOperation { enum : std::uint8_t { OpCode, Offset, Size }; };
struct DebugEntryPoint { enum : std::uint8_t { Function, Unit, Signature, Arguments, WorkingFolder }; };
// clang-format on

} // namespace passlens::spirv
