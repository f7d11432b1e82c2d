// The declarations and statements of a syntax tree as stretches of text, for cutting.
#pragma once

#include "core/source/syntax_tree.h"

namespace passlens::repro {

struct Span {
    std::size_t begin = 0;
    std::size_t end = 0;
};

struct Item {
    Span span;
    int depth = 0;
    std::vector<Span> bodies; ///< Inside its braces.
    std::string name;         ///< That it declares, at depth 0. Empty if that is unclear.
    Span parameters;          ///< Of a function.

    [[nodiscard]] bool isFunction() const { return parameters.begin != 0; }
};

class SourceLayout {
public:
    explicit SourceLayout(const std::string& text);

    const std::unique_ptr<const SyntaxTree> tree;
    const LexedFile& file;
    std::vector<Item> items; ///< Each before those inside it.

    /// Without comments, strings and directives.
    [[nodiscard]] std::string_view code(Span span) const {
        return std::string_view(code_).substr(span.begin, span.end - span.begin);
    }
    /// Of a part of what `code` gave.
    [[nodiscard]] Span spanOf(std::string_view part) const;
    /// Of the bracket at `open`; the end of the text if it has none.
    [[nodiscard]] std::size_t closingOf(std::size_t open) const;
    /// The first of `characters` outside all brackets; the span's end if there is none.
    [[nodiscard]] std::size_t find(Span span, std::string_view characters) const;
    [[nodiscard]] std::vector<Span> splitAtCommas(Span span) const;
    /// What is between the parentheses of each call or heading of this name, or of any if it is empty.
    [[nodiscard]] std::vector<Span> argumentsOf(std::string_view name) const;

private:
    [[nodiscard]] Span spanOf(TokenRange tokens) const;

    std::string code_;
};

} // namespace passlens::repro
