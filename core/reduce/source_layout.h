// The declarations and statements of a C-like source, by their brackets alone. A wrong guess costs only a failed trial.
#pragma once

#include "core/source/outline.h"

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

    const SourceOutline outline;
    std::vector<Item> items; ///< Each before those inside it.

    /// Without comments, strings and directives.
    [[nodiscard]] std::string_view code(Span span) const {
        return std::string_view(outline.code()).substr(span.begin, span.end - span.begin);
    }
    [[nodiscard]] Span spanOf(std::string_view part) const;
    /// Of the bracket at `open`; the end of the text if it has none.
    [[nodiscard]] std::size_t closingOf(std::size_t open) const;
    /// The first of `characters` outside all brackets; the span's end if there is none.
    [[nodiscard]] std::size_t find(Span span, std::string_view characters) const;
    [[nodiscard]] std::vector<Span> splitAtCommas(Span span) const;
    /// What is between the parentheses of each call or heading of this name, or of any if it is empty.
    [[nodiscard]] std::vector<Span> argumentsOf(std::string_view name) const;

private:
    void addItems(Span region, int depth);
    [[nodiscard]] Item itemAt(std::size_t begin, std::size_t limit) const;
    void nameItem(Item& item) const;
};

} // namespace passlens::repro
