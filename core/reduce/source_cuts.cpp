#include "core/reduce/cuts.h"

#include "core/reduce/case.h"
#include "core/reduce/source_layout.h"
#include "core/source/lines.h"

#include <algorithm>
#include <map>

namespace passlens::repro {
namespace {

using Cuts = std::vector<Cut>;

Splice removal(Span span, std::string text = {}) {
    return {span.begin, span.end, std::move(text)};
}

/// Whatever the entry point does not lead to, as one cut.
Cuts unused(const SourceLayout& source, const std::string& entry) {
    std::multimap<std::string_view, const Item*> unreached;
    std::vector<std::string_view> pending;
    for (const Item& item : source.items) {
        if (item.depth == 0 && !item.name.empty() && item.name != entry)
            unreached.emplace(item.name, &item);
        else if (item.depth == 0)
            pending.push_back(source.code(item.span));
    }
    for (std::uint32_t line = 1; line <= source.file.lineCount(); ++line)
        if (source.file.directiveAt(line) != nullptr)
            pending.push_back(source.file.line(line));
    while (!pending.empty()) {
        const std::vector<std::string_view> words = identifiersIn(pending.back());
        pending.pop_back();
        for (const std::string_view word : words)
            for (auto found = unreached.find(word); found != unreached.end(); found = unreached.find(word))
                pending.push_back(source.code(unreached.extract(found).mapped()->span));
    }
    Cut cut;
    for (const auto& [name, item] : unreached)
        cut.push_back(removal(item->span));
    return {cut};
}

/// With `owner`, only those of that function.
Cuts itemsAt(const SourceLayout& source, int depth, std::string_view owner = {}) {
    Cuts cuts;
    std::string_view current;
    for (const Item& item : source.items) {
        current = item.depth == 0 ? item.name : current;
        if (std::min(item.depth, 3) == depth && (owner.empty() || current == owner))
            cuts.push_back({removal(item.span)});
    }
    return cuts;
}

/// A branch or a loop gives way to one of its bodies.
Cuts unwrapped(const SourceLayout& source) {
    Cuts cuts;
    for (const Item& item : source.items)
        for (const Span body : item.depth == 0 ? std::vector<Span>{} : item.bodies)
            cuts.push_back({removal({item.span.begin, body.begin}), removal({body.end, item.span.end})});
    return cuts;
}

Cuts parameters(const SourceLayout& source) {
    Cuts cuts;
    for (const Item& item : source.items) {
        const std::size_t number = item.isFunction() ? source.splitAtCommas(item.parameters).size() : 0;
        for (std::size_t position = 0; position < number; ++position) {
            Cut& cut = cuts.emplace_back();
            for (const Span list : source.argumentsOf(item.name))
                if (const std::vector<Span> parts = source.splitAtCommas(list); parts.size() == number)
                    cut.push_back(
                        position > 0
                            ? removal({parts[position].begin - 1, parts[position].end})
                            : removal({list.begin,
                                       number > 1 ? source.spanOf(trimmed(source.code(parts[1]))).begin : list.end}));
        }
    }
    return cuts;
}

/// A function returns nothing, and what it returned is only computed.
Cuts results(const SourceLayout& source) {
    Cuts cuts;
    for (const Item& item : source.items) {
        const std::vector<std::string_view> head =
            identifiersIn(source.code({item.span.begin, std::max(item.parameters.begin, item.span.begin)}));
        if (head.size() < 2 || head[head.size() - 2] == "void")
            continue;
        Cut& cut = cuts.emplace_back(Cut{removal(source.spanOf(head[head.size() - 2]), "void")});
        if (const std::string_view semantic =
                trimmed(source.code({item.parameters.end + 1, item.bodies.front().begin - 1}));
            !semantic.empty())
            cut.push_back(removal({item.parameters.end + 1, source.spanOf(semantic).end}));
        for (const std::string_view word : identifiersIn(source.code(item.bodies.front())))
            if (word == "return")
                cut.push_back(removal({source.spanOf(word).begin, source.spanOf(word).end + 1}));
    }
    return cuts;
}

void addSimplifications(const SourceLayout& source, Span expression, Cuts& cuts) {
    const std::string_view text = trimmed(source.code(expression));
    if (text.size() <= 1)
        return;
    expression = source.spanOf(text);
    if (const std::size_t sign = source.find({expression.begin + 1, expression.end}, "+-*/"); sign < expression.end) {
        cuts.push_back({removal({source.spanOf(trimmed(source.code({expression.begin, sign}))).end, expression.end})});
        cuts.push_back({removal({expression.begin, sign + 1})});
    } else if (const std::size_t open = source.find(expression, "("); open < expression.end) {
        for (const Span argument : source.splitAtCommas({open + 1, std::min(source.closingOf(open), expression.end)}))
            cuts.push_back({removal(expression, std::string(trimmed(source.code(argument))))});
    }
    cuts.push_back({removal(expression, "0")});
}

/// An assignment becomes its value or loses it, and a value becomes a part of itself or 0.
Cuts expressions(const SourceLayout& source) {
    Cuts cuts;
    for (const Item& item : source.items) {
        const std::size_t equals = source.find(item.span, "=");
        const std::size_t end = item.span.end - 1;
        if (item.bodies.empty() && equals < end) {
            cuts.push_back(
                {removal({item.span.begin, source.spanOf(trimmed(source.code({equals + 1, item.span.end}))).begin})});
            cuts.push_back({removal({source.spanOf(trimmed(source.code({item.span.begin, equals}))).end, end})});
            addSimplifications(source, {equals + 1, end}, cuts);
        } else if (source.code(item.span).starts_with("return ")) {
            addSimplifications(source, {item.span.begin + std::string_view("return").size(), end}, cuts);
        } else if (const std::size_t colon = source.find(item.span, ":{");
                   item.depth == 0 && !item.isFunction() && colon < end) {
            cuts.push_back({removal(
                {source.spanOf(trimmed(source.code({item.span.begin, colon}))).end, source.find({colon, end}, "{")})});
        }
    }
    return cuts;
}

Cuts arguments(const SourceLayout& source) {
    Cuts cuts;
    for (const Span list : source.argumentsOf({}))
        if (std::ranges::none_of(source.items, [&](const Item& item) { return item.parameters.begin == list.begin; }))
            for (const Span argument : source.splitAtCommas(list))
                addSimplifications(source, argument, cuts);
    return cuts;
}

/// A directive, a whole conditional, or a conditional but for one of its branches.
Cuts directives(const SourceLayout& source) {
    Cuts cuts;
    std::vector<std::vector<Span>> open;
    const Cuts lines = lineCuts(source.file.text);
    for (std::uint32_t line = 1; line <= lines.size(); ++line) {
        const Span span{lines[line - 1].front().begin, lines[line - 1].front().end};
        const std::vector<std::string_view> words = identifiersIn(source.file.line(line));
        if (source.file.directiveAt(line) == nullptr || words.empty())
            continue;
        if (words.front().starts_with("if"))
            open.emplace_back();
        if (open.empty() ||
            (!words.front().starts_with("if") && !words.front().starts_with("el") && words.front() != "endif")) {
            cuts.push_back({removal(span)});
            continue;
        }
        open.back().push_back(span);
        if (words.front() != "endif")
            continue;
        const std::vector<Span> marks = std::move(open.back());
        open.pop_back();
        for (std::size_t branch = 0; branch + 1 < marks.size(); ++branch)
            cuts.push_back(
                {removal({marks.front().begin, marks[branch].end}), removal({marks[branch + 1].begin, span.end})});
        cuts.push_back({removal({marks.front().begin, span.end})});
    }
    return cuts;
}

/// Comments and blank lines, but for the comments that mean something.
Cuts blanks(const SourceLayout& source) {
    Cut cut;
    const Cuts lines = lineCuts(source.file.text);
    for (std::uint32_t line = 1; line <= lines.size(); ++line) {
        const Splice& whole = lines[line - 1].front();
        const std::string_view code = trimmed(source.code({whole.begin, whole.end}));
        const std::size_t comment = code.empty() ? whole.begin : source.spanOf(code).end;
        if (source.file.directiveAt(line) != nullptr || contains(source.file.line(line), "expect:") ||
            source.file.line(line).starts_with(kFileMark) ||
            contains(source.file.line(line), "/*") != contains(source.file.line(line), "*/"))
            continue;
        cut.push_back({comment, whole.end, code.empty() ? "" : "\n"});
    }
    return {cut};
}

} // namespace

std::vector<CutFinder> sourceCuts(const std::string& entry) {
    const auto with = [](auto find, auto... arguments) -> CutFinder {
        return [find, ... more = std::move(arguments)](const std::string& text) {
            Cuts cuts = find(SourceLayout(text), more...);
            // Brackets that do not match, as around a conditional, give spans that make no sense.
            std::erase_if(cuts, [&](const Cut& cut) {
                return std::ranges::any_of(
                    cut, [&](const Splice& splice) { return splice.begin > splice.end || splice.end > text.size(); });
            });
            return cuts;
        };
    };
    const CutFinder sweep = with(unused, entry);
    return {with(blanks),
            sweep,
            with(itemsAt, 1, entry),
            sweep,
            with(directives),
            with(itemsAt, 1, ""),
            sweep,
            with(itemsAt, 2, ""),
            with(itemsAt, 3, ""),
            with(itemsAt, 0, ""),
            with(unwrapped),
            with(expressions),
            with(results),
            with(parameters),
            sweep,
            with(arguments)};
}

std::vector<Cut> layoutCuts(const std::string& source) {
    const SourceLayout layout(source);
    Cuts cuts;
    for (const Item& item : layout.items)
        for (const Span body : item.bodies)
            if (const std::string_view head = trimmed(layout.code({item.span.begin, body.begin - 1}));
                !head.empty() && contains(layout.code({layout.spanOf(head).end, body.begin}), "\n"))
                cuts.push_back({removal({layout.spanOf(head).end, body.begin - 1}, " ")});
    return cuts;
}

} // namespace passlens::repro
