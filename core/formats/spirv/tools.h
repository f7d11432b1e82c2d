// SPIRV-Tools' assembler, disassembler and optimiser. All of these may crash on bad input: call them in the worker.
#pragma once

#include "core/formats/spirv/module.h"

#include <iosfwd>

namespace passlens::spirv {

constexpr std::uint32_t versionWord(std::uint32_t minor) {
    return 0x10000U | minor << 8U;
}
constexpr std::uint32_t minorVersion(std::uint32_t word) {
    return word >> 8U & 0xffU;
}
inline constexpr std::uint32_t kNewestMinorVersion = 6;

/// "2026.4"
std::string toolsVersion();
/// Those before 2025.1 cannot read all that today's compilers write, and their validator rejects valid debug info.
bool toolsAreOutdated();
/// "FMul"
std::string_view opcodeName(std::uint32_t opcode);
bool isTargetEnvironment(const std::string& name);
/// Of the SPIR-V that such an environment takes.
std::uint32_t newestMinorVersionOf(const std::string& environment);

bool hasMagicNumber(std::string_view bytes);
/// In this machine's byte order, whichever the file has.
Words wordsFromBytes(std::string_view bytes);
/// As an operand.
Words wordsOfString(std::string_view text);
std::string bytesOf(const Words& words);

/// Whether the disassembler could print it.
bool isWellFormed(const Words& words);
/// Numeric ids keep their numbers.
Words assemble(std::string_view text, std::uint32_t version);
std::string disassemble(const Words& words);

/// Does what `spirv-opt --skip-validation FLAGS` does, and writes to `out` what that prints.
std::optional<Words> optimise(const Words& words, const std::vector<std::string>& flags, std::ostream& out);

} // namespace passlens::spirv
