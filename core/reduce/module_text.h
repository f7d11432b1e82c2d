// SPIR-V assembly and LLVM text as statements of words, which is all that cutting and renaming need.
#pragma once

#include "core/reduce/cuts.h"

namespace passlens::repro {

struct Statement {
    std::size_t begin = 0;
    std::size_t end = 0;                 ///< Past its line end.
    std::vector<std::string_view> words; ///< A string is one, with its quotes and any sigil. Comments are left out.

    /// Empty past the end.
    [[nodiscard]] std::string_view word(std::size_t position) const {
        return position < words.size() ? words[position] : std::string_view();
    }
    [[nodiscard]] std::string_view result() const { return word(1) == "=" ? word(0) : std::string_view(); }
    [[nodiscard]] std::string_view opcode() const { return word(result().empty() ? 0 : 2); }
    [[nodiscard]] Splice removal(std::string replacement = {}) const { return {begin, end, std::move(replacement)}; }
};

std::vector<Statement> statementsOf(const std::string& text);
Splice replacing(const std::string& text, std::string_view word, std::string replacement);

} // namespace passlens::repro
