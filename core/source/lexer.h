// The tokens and directives of one file of HLSL, GLSL or Slang.
#pragma once

#include "core/model/types.h"

namespace passlens {

struct Token {
    enum class Kind : std::uint8_t { Word, Number, String, Punctuator };
    std::string_view text;
    Position at; ///< After preprocessing, as `#line` has it. A macro's own tokens stand where it is used.
    Kind kind = Kind::Punctuator;
    bool isFromMacro = false;
    bool isUncertain = false; ///< It rests on a macro whose definition is not known.
    Index partner = kNone;    ///< In a syntax tree, the bracket that closes this one.

    [[nodiscard]] bool isWord() const { return kind == Kind::Word; }
};

struct Directive {
    std::string_view keyword; ///< "define"
    std::vector<Token> operands;
    std::uint32_t line = 0;
    std::uint32_t lastLine = 0;
    Index nextToken = 0;
    std::string_view included; ///< Empty unless it is an `#include` of a name in quotes or angle brackets.
    bool isAngled = false;
};

class LexedFile {
public:
    explicit LexedFile(std::string content);
    LexedFile(const LexedFile&) = delete;
    LexedFile& operator=(const LexedFile&) = delete;

    const std::string text;
    std::vector<Token> tokens; ///< Those outside comments and directives.
    std::vector<Directive> directives;
    std::vector<Token> comments; ///< Those that start with `//`, without it.

    [[nodiscard]] std::uint32_t lineCount() const { return static_cast<std::uint32_t>(lines_.size()); }
    /// Empty past the end.
    [[nodiscard]] std::string_view line(std::uint32_t number) const;
    /// Null unless the line is part of one.
    [[nodiscard]] const Directive* directiveAt(std::uint32_t number) const;
    /// Whether this word is a token on that line.
    [[nodiscard]] bool mentions(std::uint32_t number, std::string_view word) const;

private:
    std::vector<std::string_view> lines_;
};

std::vector<std::string_view> identifiersIn(std::string_view code);
/// "add" for "stats::Mean.add", "twice" for "twice<float>".
std::string_view unqualified(std::string_view name);

} // namespace passlens
