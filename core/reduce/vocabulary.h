// The words that belong to a language or a format, and so may stay in an anonymous bundle. All others are the user's.
#pragma once

#include "core/model/basics.h"

namespace passlens::repro {

/// The runs of letters, digits, underscores and bytes beyond ASCII. Numbers are among them.
std::vector<std::string_view> wordsIn(std::string_view text);
/// "12", "0f", "0xFFu", "1e"
bool isNumber(std::string_view word);

/// Keywords, built-in types and system values, which no shader can use as a name.
bool isReservedWord(std::string_view word);
/// These are the language's after "#", after "[", in a directive and in a compiler's option. Elsewhere they are names.
bool isDirectiveName(std::string_view word);
bool isAttributeName(std::string_view word);
bool isSettingName(std::string_view word);
/// "t0", "space1"
bool isRegisterName(std::string_view word);
/// "xyz", "rgba", "_m00_m11"
bool isSwizzle(std::string_view word);

/// Whether `word`, which lies in `text`, is part of one of DXC's options that say how its module is to be validated.
bool isInValidationOption(std::string_view text, std::string_view word);

/// Whether a name starts as those of LLVM, DXIL and their compilers do. The rest of it may still be the user's.
bool hasFormatPrefix(std::string_view name);
/// A part of such a name, of a target triple or of an attribute.
bool isFormatWord(std::string_view word);
/// "dbg", "tbaa"
bool isMetadataKind(std::string_view name);
/// A string of metadata that LLVM or DXIL looks for, such as "Dwarf Version".
bool isMetadataKey(std::string_view text);
/// The name of a SPIR-V extension or extended instruction set.
bool isSpirvExtension(std::string_view name);

} // namespace passlens::repro
