// LLVM 3.7, at which DXIL is frozen, as far as today's loader cannot take it by itself.
#pragma once

#include "core/model/basics.h"

namespace passlens::ir {

inline constexpr std::string_view kDxcTriple = "dxil-ms-dx";
/// Named metadata that says that DXIL was written from a modern module, and not by DXC.
inline constexpr std::string_view kConvertedMark = "passlens.converted";
/// The loader turns calls of llvm.dbg.declare into records and drops what is attached to them. Under this name they
/// stay calls, so that `dx.dbg.varlayout` can be read first.
inline constexpr std::string_view kHiddenDeclare = "Llvm.dbg.declare";

/// Renames the intrinsic in old bitcode. Today's bitcode comes back as it is.
std::string withDeclaresHidden(std::string_view bitcode);
bool isLegacyText(std::string_view text);
/// Rewrites 3.7's debug metadata in today's syntax, line for line, so that errors keep their line numbers.
std::string modernisedText(std::string_view text);
/// For each parameter in a function's first line, the type that it points to; empty if it is no typed pointer.
std::vector<std::string> pointeesInDefinition(std::string_view line);

} // namespace passlens::ir
