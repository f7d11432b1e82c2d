#include "core/source/syntax_tree.h"

#include "core/model/keywords.h"

#include <algorithm>

namespace passlens {
namespace {

/// A stray parenthesis or square bracket does not reach past the brace around it.
void pairBrackets(std::vector<Token>& tokens) {
    std::vector<Index> open;
    for (Index at = 0; at < count(tokens); ++at) {
        Token& token = tokens[at];
        token.partner = kNone;
        const char sign = token.kind == Token::Kind::Punctuator ? token.text.front() : ' ';
        if (sign == '(' || sign == '[' || sign == '{')
            open.push_back(at);
        while (sign == '}' && !open.empty() && tokens[open.back()].text != "{")
            open.pop_back();
        if (const std::size_t kind = std::string_view(")]}").find(sign);
            kind != std::string_view::npos && !open.empty() &&
            tokens[open.back()].text.front() == std::string_view("([{")[kind]) {
            tokens[open.back()].partner = at;
            open.pop_back();
        }
    }
}

} // namespace

SyntaxTree::SyntaxTree(TranslationUnit source) : unit(std::move(source)), text(preprocess(unit)) {
    pairBrackets(text.tokens);
    parseDeclarations(*this);
    index();
    resolveNames(*this);
    usesOf_.resize(declarations.size());
    for (Index use = 0; use < count(uses); ++use)
        usesOf_[uses[use].declaration].push_back(use);
}

void SyntaxTree::index() {
    for (const TokenRange range : skipped)
        for (Index at = range.begin; at < range.end; ++at)
            text.tokens[at].isUncertain = true;
    for (const Token& token : text.tokens) {
        const Line line{token.at.file, token.at.line};
        if (linesWithTokens_.empty() || linesWithTokens_.back() != line)
            linesWithTokens_.push_back(line);
        if (token.isUncertain)
            uncertainLines_.insert(line);
        if (token.isFromMacro)
            macroLines_.insert(line);
    }
    std::ranges::sort(linesWithTokens_);
    for (Index each = 0; each < count(declarations); ++each) {
        const Declaration& declaration = declarations[each];
        named_[declaration.name].push_back(each);
        if (declaration.parent != kNone)
            declarations[declaration.parent].children.push_back(each);
        if (const LineRange lines = declaration.isDefinedFunction() ? linesOf(declaration.tokens) : LineRange{};
            lines.file != kNone)
            functionsByLastLine_.emplace(Line{lines.file, lines.last}, each);
    }
}

LineRange SyntaxTree::linesOf(TokenRange range) const {
    if (range.empty())
        return {};
    const Position& first = text.tokens[range.begin].at;
    while (text.tokens[range.end - 1].at.file != first.file)
        --range.end;
    // A macro's own tokens stand ahead of its arguments, so the last token may not be the lowest.
    std::uint32_t last = first.line;
    for (Index at = range.end - 1; at >= range.begin; --at) {
        if (text.tokens[at].at.file == first.file)
            last = std::max(last, text.tokens[at].at.line);
        if (!text.tokens[at].isFromMacro)
            break;
    }
    return {first.file, first.line, last};
}

LineRange SyntaxTree::headingOf(const Declaration& declaration) const {
    const bool hasBrace = !declaration.body.empty() && !declaration.isVariable();
    return linesOf({declaration.tokens.begin, hasBrace ? declaration.body.begin + 1 : declaration.tokens.end});
}

bool SyntaxTree::mentions(TokenRange range, std::string_view word) const {
    return std::ranges::count(tokensOf(range), word, &Token::text) > 0;
}

TokenRange SyntaxTree::statementsAround(const Position& at) const {
    const auto isOnLine = [&](Index token) {
        return text.tokens[token].at.file == at.file && text.tokens[token].at.line == at.line;
    };
    const auto endsOne = [&](Index token) { return isAmong(text.tokens[token].text, " ; { } "); };
    TokenRange range;
    while (range.begin < count(text.tokens) && !isOnLine(range.begin))
        ++range.begin;
    for (range.end = range.begin; range.end < count(text.tokens) && (isOnLine(range.end) || !endsOne(range.end - 1));)
        ++range.end;
    while (!range.empty() && range.begin > 0 && !endsOne(range.begin - 1))
        --range.begin;
    return range;
}

std::string SyntaxTree::qualifiedName(const Declaration& declaration) const {
    std::string name(declaration.name);
    for (Index outer = declaration.parent; outer != kNone && declarations[outer].kind != Declaration::Kind::Function;
         outer = declarations[outer].parent)
        if (declarations[outer].kind != Declaration::Kind::Buffer && !declarations[outer].name.empty())
            name.insert(0, concat(declarations[outer].name, "::"));
    return name;
}

std::span<const Index> SyntaxTree::named(std::string_view name) const {
    const auto found = named_.find(name);
    return found == named_.end() ? std::span<const Index>() : found->second;
}

const Declaration* SyntaxTree::functionAt(const Position& at) const {
    const auto found = functionsByLastLine_.lower_bound({at.file, at.line});
    return found != functionsByLastLine_.end() && linesOf(declarations[found->second].tokens).holds(at)
               ? &declarations[found->second]
               : nullptr;
}

const Declaration* SyntaxTree::definition(std::string_view name, const Position& at) const {
    for (const Index each : named(unqualified(name)))
        if (declarations[each].isDefinedFunction() && headingOf(declarations[each]).holds(at))
            return &declarations[each];
    return nullptr;
}

bool SyntaxTree::hasTokens(const Position& at) const {
    return std::ranges::binary_search(linesWithTokens_, Line{at.file, at.line});
}

std::vector<Position> SyntaxTree::uncertainLines() const {
    std::vector<Position> lines;
    lines.reserve(uncertainLines_.size());
    for (const auto& [file, line] : uncertainLines_)
        lines.push_back({file, line});
    return lines;
}

std::unique_ptr<const SyntaxTree> parseVerbatim(std::string text) {
    return std::make_unique<const SyntaxTree>(
        TranslationUnit{.files = {{"", std::make_shared<LexedFile>(std::move(text))}}, .isVerbatim = true});
}

} // namespace passlens
