// Questions about SPIR-V assembly that can be answered without assembling it.
#pragma once

#include "core/model/snapshot.h"

#include <optional>

namespace passlens::spirv {

/// Where the line that starts at `start` ends. Strings may hold line breaks. Returns npos if the text ends first.
std::size_t endOfLine(std::string_view text, std::size_t start);
/// The lines that hold an instruction, without indentation and comments.
std::vector<TextSpan> instructionLines(std::string_view text);
/// Whether the first thing in `text`, comments apart, is an instruction.
bool looksLikeAssembly(std::string_view text);
/// The version word that a disassembler's header comment gives.
std::optional<std::uint32_t> statedVersion(std::string_view text);
/// The optimiser gives line and scope markers fresh ids each time that it prints a module.
bool equalApartFromMarkerIds(std::string_view first, std::string_view second);

} // namespace passlens::spirv
