#include "core/reduce/source_layout.h"

#include <algorithm>

namespace passlens::repro {

SourceLayout::SourceLayout(const std::string& text)
    : tree(parseVerbatim(text)), file(*tree->unit.files.front().lexed), code_(text) {
    std::ranges::replace_if(code_, [](char character) { return character != '\n'; }, ' ');
    for (const Token& token : tree->text.tokens)
        code_.replace(token.text.data() - file.text.data(), token.text.size(),
                      token.kind == Token::Kind::String ? std::string(token.text.size(), '"')
                                                        : std::string(token.text));
    const auto inside = [this](TokenRange braces) { return Span{spanOf(braces).begin + 1, spanOf(braces).end - 1}; };
    // What is declared together is cut together.
    std::map<Index, Item> byStart;
    for (const Declaration& declaration : tree->declarations) {
        const Declaration* const parent =
            declaration.parent == kNone ? nullptr : &tree->declarations[declaration.parent];
        if (parent != nullptr && parent->kind == Declaration::Kind::Function)
            continue;
        const auto [entry, isFirst] = byStart.try_emplace(declaration.tokens.begin);
        Item& item = entry->second;
        item.span = spanOf(declaration.tokens);
        item.name = isFirst && parent == nullptr && declaration.kind != Declaration::Kind::Buffer &&
                            declaration.kind != Declaration::Kind::Namespace
                        ? declaration.name
                        : "";
        if (!declaration.body.empty())
            item.bodies = {inside(declaration.body)};
        if (declaration.isDefinedFunction() && parent == nullptr)
            item.parameters = inside({declaration.parameters.begin - 1, declaration.parameters.end + 1});
    }
    for (const TokenRange range : tree->skipped)
        byStart.try_emplace(range.begin, Item{spanOf(range)});
    // A branch or a loop is one item with its bodies, however many arms it has.
    std::vector<Index> itemOf;
    for (const Statement& statement : tree->statements) {
        const bool isOwn =
            statement.parent != kNone && tree->statements[statement.parent].kind == Statement::Kind::Block;
        itemOf.push_back(isOwn ? statement.tokens.begin : kNone);
        if (isOwn)
            byStart[statement.tokens.begin].span = spanOf(statement.tokens);
        else if (statement.parent != kNone)
            itemOf.back() = itemOf[statement.parent];
        if (statement.kind == Statement::Kind::Block && itemOf.back() != kNone)
            byStart[itemOf.back()].bodies.push_back(inside(statement.tokens));
    }
    std::vector<std::size_t> ends;
    for (auto& [start, item] : byStart) {
        std::erase_if(ends, [&item](std::size_t end) { return end <= item.span.begin; });
        item.depth = count(ends);
        ends.push_back(item.span.end);
        items.push_back(std::move(item));
    }
}

Span SourceLayout::spanOf(TokenRange tokens) const {
    const std::string_view first = tree->text.tokens[tokens.begin].text;
    const std::string_view last = tree->text.tokens[std::max(tokens.end - 1, tokens.begin)].text;
    return {static_cast<std::size_t>(first.data() - file.text.data()),
            static_cast<std::size_t>(last.data() - file.text.data()) + last.size()};
}

Span SourceLayout::spanOf(std::string_view part) const {
    const auto begin = static_cast<std::size_t>(part.data() - code_.data());
    return {begin, begin + part.size()};
}

std::size_t SourceLayout::closingOf(std::size_t open) const {
    const auto token = std::ranges::lower_bound(tree->text.tokens, file.text.data() + open, {},
                                                [](const Token& each) { return each.text.data(); });
    return token == tree->text.tokens.end() || token->partner == kNone ? code_.size()
                                                                       : spanOf(TokenRange{token->partner}).begin;
}

std::size_t SourceLayout::find(Span span, std::string_view characters) const {
    for (std::size_t at = span.begin; at < span.end; ++at) {
        const std::string_view character(&code_[at], 1);
        if (contains(characters, character))
            return at;
        at = contains("([{", character) ? closingOf(at) : at;
    }
    return span.end;
}

std::vector<Span> SourceLayout::splitAtCommas(Span span) const {
    std::vector<Span> parts;
    for (; span.begin < span.end && !trimmed(code(span)).empty(); span.begin = parts.back().end + 1)
        parts.push_back({span.begin, find(span, ",")});
    return parts;
}

std::vector<Span> SourceLayout::argumentsOf(std::string_view name) const {
    std::vector<Span> lists;
    const std::vector<Token>& tokens = tree->text.tokens;
    for (Index at = 1; at < count(tokens); ++at)
        if (tokens[at].text == "(" && tokens[at - 1].isWord() && (name.empty() || tokens[at - 1].text == name))
            lists.push_back({spanOf(TokenRange{at}).end, closingOf(spanOf(TokenRange{at}).begin)});
    return lists;
}

} // namespace passlens::repro
