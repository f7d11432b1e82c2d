#include "core/reduce/source_layout.h"

#include <algorithm>

namespace passlens::repro {
namespace {

constexpr int kDeepestBlocks = 64;
constexpr std::string_view kSpace = " \t\n";

} // namespace

SourceLayout::SourceLayout(const std::string& text) : outline(text) {
    addItems({0, outline.code().size()}, 0);
}

Span SourceLayout::spanOf(std::string_view part) const {
    const auto begin = static_cast<std::size_t>(part.data() - outline.code().data());
    return {begin, begin + part.size()};
}

std::size_t SourceLayout::closingOf(std::size_t open) const {
    const std::string& all = outline.code();
    int depth = 0;
    for (std::size_t at = open; at < all.size(); ++at) {
        depth += static_cast<int>(contains("([{", {&all[at], 1})) - static_cast<int>(contains(")]}", {&all[at], 1}));
        if (depth == 0)
            return at;
    }
    return all.size();
}

std::size_t SourceLayout::find(Span span, std::string_view characters) const {
    for (std::size_t at = span.begin; at < span.end; ++at) {
        const std::string_view character(&outline.code()[at], 1);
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
    for (const std::string_view word : identifiersIn(outline.code()))
        if (const std::size_t open = outline.code().find_first_not_of(kSpace, spanOf(word).end);
            (name.empty() || word == name) && open != std::string::npos && outline.code()[open] == '(')
            lists.push_back({open + 1, closingOf(open)});
    return lists;
}

Item SourceLayout::itemAt(std::size_t begin, std::size_t limit) const {
    Item item{.span = {begin, begin}};
    const std::vector<std::string_view> head = identifiersIn(code({begin, find({begin, limit}, ";{(")}));
    const bool needsSemicolon = std::ranges::any_of(head, [](std::string_view word) {
        return word == "struct" || word == "class" || word == "enum" || word == "do" || word == "uniform" ||
               word == "buffer";
    });
    while (item.span.end < limit) {
        const std::size_t from = item.span.end;
        const std::size_t stop = find({from, limit}, ";{");
        const bool isBrace = stop < limit && outline.code()[stop] == '{';
        const bool isValue = isBrace && find({from, stop}, "=") < stop;
        item.span.end = std::min((isBrace ? closingOf(stop) : stop) + 1, limit);
        if (isBrace && !isValue && item.span.end > stop + 1)
            item.bodies.push_back({stop + 1, item.span.end - 1});
        const std::string_view next = trimmed(code({item.span.end, limit}));
        if (!next.starts_with("else") && (!isBrace || (!isValue && !needsSemicolon && !next.starts_with(';'))))
            break;
    }
    return item;
}

void SourceLayout::nameItem(Item& item) const {
    std::size_t begin = item.span.begin;
    while (begin < item.span.end && outline.code()[begin] == '[')
        begin = std::min(outline.code().find_first_not_of(kSpace, closingOf(begin) + 1), item.span.end);
    const std::size_t stop = find({begin, item.span.end}, "(;{=:[");
    const std::vector<std::string_view> words = identifiersIn(code({begin, stop}));
    if (words.size() < 2 || words.front() == "cbuffer" || words.front() == "namespace" || stop == item.span.end)
        return;
    item.name = words.back();
    if (outline.code()[stop] == '(' && !item.bodies.empty())
        item.parameters = {stop + 1, closingOf(stop)};
}

void SourceLayout::addItems(Span region, int depth) {
    for (std::size_t at = outline.code().find_first_not_of(kSpace, region.begin);
         at < region.end && depth < kDeepestBlocks;) {
        Item item = itemAt(at, region.end);
        item.depth = depth;
        if (depth == 0)
            nameItem(item);
        items.push_back(item);
        for (const Span body : item.bodies)
            addItems(body, depth + 1);
        at = outline.code().find_first_not_of(kSpace, item.span.end);
    }
}

} // namespace passlens::repro
