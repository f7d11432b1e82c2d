// The places in SPIR-V assembly and LLVM text whose words an author can choose.
#pragma once

#include "core/reduce/module_text.h"

namespace passlens::repro {

struct ModuleName {
    enum class Kind : std::uint8_t {
        Symbol,   ///< An id, a label, or a kind or name of metadata.
        String,   ///< A name, a path or source text.
        Format,   ///< Made of the format's words, perhaps with the user's among them.
        Bytes,    ///< An array, which must keep its length.
        Checksum, ///< This too.
    };
    Kind kind = Kind::Symbol;
    std::string_view spelling; ///< In the text, without its sigil and with its quotes.
    std::string content;       ///< Without quotes or escapes.
};

/// All but those that are wholly the format's. Every other token is a keyword or a number, or the text would not parse.
std::vector<ModuleName> namesIn(const std::string& text, bool isSpirv);
/// In quotes, with the format's escapes.
std::string quoted(std::string_view content, bool isSpirv);
/// The comments that give SPIR-V assembly its version and generator, with nothing else that they may have said.
std::string spirvHeaderOf(const std::string& text);

} // namespace passlens::repro
