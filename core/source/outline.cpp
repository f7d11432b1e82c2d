#include "core/source/outline.h"

#include "core/model/keywords.h"
#include "core/source/lines.h"

#include <algorithm>
#include <optional>

namespace passlens {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;

bool isWordCharacter(char character) {
    const auto byte = static_cast<unsigned char>(character);
    return std::isalnum(byte) != 0 || character == '_' || byte >= 0x80;
}

void blank(std::string& code, std::size_t begin, std::size_t end) {
    for (std::size_t at = begin; at < std::min(end, code.size()); ++at)
        if (code[at] != '\n' && code[at] != '\r')
            code[at] = ' ';
}

/// The bracket that closes the one at `open`.
std::size_t closingBracket(std::string_view code, std::size_t open, char closer) {
    int depth = 0;
    for (std::size_t at = open; at < code.size(); ++at) {
        if (code[at] == code[open])
            ++depth;
        else if (code[at] == closer && --depth == 0)
            return at;
    }
    return kNowhere;
}

/// Recognises "attributes type name(parameters) : semantic", the text before a function's brace.
std::optional<SourceFunction> parseHeading(std::string_view heading) {
    std::optional<SourceFunction> function;
    for (std::size_t at = 0; at < heading.size(); ++at) {
        const std::vector<std::string_view> words =
            heading[at] == '(' ? identifiersIn(heading.substr(0, at)) : std::vector<std::string_view>{};
        if (heading[at] == '=' && !mentions(heading, "operator"))
            return std::nullopt;
        if (heading[at] != '(' && heading[at] != '[')
            continue;
        const std::size_t close = closingBracket(heading, at, heading[at] == '(' ? ')' : ']');
        if (close == kNowhere)
            return std::nullopt;
        if (words.size() >= 2 && words.back() != "register" && words.back() != "layout") {
            function.emplace();
            function->name = words.back();
            function->attributes = heading.substr(0, words.back().data() - heading.data());
            function->parameters = heading.substr(at + 1, close - at - 1);
            function->trailer = heading.substr(close + 1);
        }
        at = close;
    }
    // A macro call before a type or buffer is not a function.
    for (const std::string_view keyword : {"struct", "class", "cbuffer", "namespace", "uniform", "buffer"})
        if (function && mentions(function->trailer, keyword))
            return std::nullopt;
    return function;
}

} // namespace

bool SourceOutline::declaresLocals() const {
    return std::ranges::any_of(functions_, [this](const SourceFunction& function) {
        if (identifiersIn(function.parameters).size() > 1)
            return true;
        // In a body, only a declaration has two names in a row, unless the first is a keyword.
        const std::size_t begin = code_.find('{', offsetOf(function.braceLine));
        const std::vector<std::string_view> words =
            identifiersIn(std::string_view(code_)
                              .substr(0, offsetOf(function.lastLine + 1))
                              .substr(std::min(begin, offsetOf(function.lastLine + 1))));
        return std::ranges::adjacent_find(words, [](std::string_view type, std::string_view name) {
                   return trimmed({type.end(), name.begin()}).empty() && !isAmong(type, " return else do case ");
               }) != words.end();
    });
}

std::vector<std::string_view> identifiersIn(std::string_view code) {
    std::vector<std::string_view> words;
    for (std::size_t at = 0; at < code.size(); ++at) {
        const std::size_t start = at;
        while (at < code.size() && isWordCharacter(code[at]))
            ++at;
        if (at > start && std::isdigit(static_cast<unsigned char>(code[start])) == 0)
            words.push_back(code.substr(start, at - start));
    }
    return words;
}

bool mentions(std::string_view code, std::string_view identifier) {
    for (std::size_t at = code.find(identifier); at != kNowhere; at = code.find(identifier, at + 1)) {
        const std::size_t end = at + identifier.size();
        if ((at == 0 || !isWordCharacter(code[at - 1])) && (end == code.size() || !isWordCharacter(code[end])))
            return true;
    }
    return false;
}

std::string_view unqualified(std::string_view name) {
    name = name.substr(0, name.find_first_of("<("));
    return name.substr(name.find_last_of(".:") + 1);
}

SourceOutline::SourceOutline(std::string text) : text_(std::move(text)), code_(text_), lines_(splitLines(text_)) {
    blankComments();
    blankDirectives();
    findFunctions();
}

void SourceOutline::blankComments() {
    if (code_.starts_with("\xEF\xBB\xBF"))
        blank(code_, 0, 3);
    for (std::size_t at = code_.find_first_of("/\""); at != kNowhere; at = code_.find_first_of("/\"", at + 1)) {
        if (code_[at] == '"') {
            const std::size_t end = std::min(code_.find_first_of("\"\r\n", at + 1), code_.size());
            // Words stay, because attributes such as [shader("miss")] mean something.
            for (++at; at < end; ++at)
                if (!isWordCharacter(code_[at]))
                    code_[at] = ' ';
        } else if (code_.compare(at, 2, "//") == 0) {
            blank(code_, at, code_.find_first_of("\r\n", at));
        } else if (code_.compare(at, 2, "/*") == 0) {
            blank(code_, at, std::min(code_.find("*/", at + 2), code_.size()) + 2);
        }
    }
}

void SourceOutline::blankDirectives() {
    // When the arms of an #if each open or close a brace, only the first is kept, so that the braces still pair up.
    struct Conditional {
        std::ptrdiff_t depthAtStart = 0;
        bool skipping = false;
    };
    std::vector<Conditional> open;
    std::ptrdiff_t depth = 0;
    bool continued = false;
    for (std::uint32_t number = 1; number <= lineCount(); ++number) {
        const std::string_view content = trimmed(codeLine(number));
        const bool directive = continued || content.starts_with('#');
        const std::vector<std::string_view> words =
            directive && !continued ? identifiersIn(content) : std::vector<std::string_view>{};
        const std::string_view keyword = words.empty() ? "" : words.front();
        if (keyword == "define" && words.size() > 1)
            macros_.emplace(words[1]);
        else if (keyword.starts_with("if"))
            open.push_back({depth, false});
        else if (keyword.starts_with("el") && !open.empty())
            open.back().skipping = depth != open.back().depthAtStart;
        else if (keyword == "endif" && !open.empty())
            open.pop_back();
        continued = directive && content.ends_with('\\');
        if (directive || std::ranges::any_of(open, &Conditional::skipping)) {
            directiveLines_.insert(number);
            blank(code_, offsetOf(number), offsetOf(number) + line(number).size());
        } else {
            depth += std::ranges::count(content, '{') - std::ranges::count(content, '}');
        }
    }
}

void SourceOutline::findFunctions() {
    const std::string_view code = code_;
    std::size_t start = 0;
    for (std::size_t at = code.find_first_of(";{}("); at != kNowhere; at = code.find_first_of(";{}(", at + 1)) {
        if (code[at] == '(') { // Default arguments may hold braces.
            at = closingBracket(code, at, ')');
            if (at == kNowhere)
                return;
            continue;
        }
        std::optional<SourceFunction> function =
            code[at] == '{' ? parseHeading(code.substr(start, at - start)) : std::nullopt;
        if (function) {
            function->firstLine = lineAt(code.find_first_not_of(" \t\r\n", start));
            function->braceLine = lineAt(at);
            at = closingBracket(code, at, '}');
            function->lastLine = at == kNowhere ? lineCount() : lineAt(at);
            functions_.push_back(std::move(*function));
            if (at == kNowhere)
                return;
        }
        start = at + 1;
    }
}

std::size_t SourceOutline::offsetOf(std::uint32_t number) const {
    return lines_[number - 1].data() - text_.data();
}

std::uint32_t SourceOutline::lineAt(std::size_t offset) const {
    const auto after =
        std::ranges::upper_bound(lines_, text_.data() + offset, {}, [](std::string_view line) { return line.data(); });
    return static_cast<std::uint32_t>(after - lines_.begin());
}

std::string_view SourceOutline::line(std::uint32_t number) const {
    return number == 0 || number > lineCount() ? std::string_view{} : lines_[number - 1];
}

std::string_view SourceOutline::codeLine(std::uint32_t number) const {
    return line(number).empty() ? std::string_view{}
                                : std::string_view(code_).substr(offsetOf(number), line(number).size());
}

std::string_view SourceOutline::statementsAround(std::uint32_t number) const {
    const std::string_view content = trimmed(codeLine(number));
    if (content.empty())
        return {};
    const std::size_t first = content.data() - code_.data();
    const std::size_t begin = first == 0 ? 0 : code_.find_last_of(";{}", first - 1) + 1;
    const std::size_t end = std::min(code_.find_first_of(";{}", first + content.size() - 1), code_.size());
    return std::string_view(code_).substr(begin, end - begin + 1);
}

const SourceFunction* SourceOutline::definition(std::string_view name, std::uint32_t line) const {
    for (auto function = std::ranges::lower_bound(functions_, line, {}, &SourceFunction::braceLine);
         function != functions_.end() && function->firstLine <= line; ++function)
        if (function->name == unqualified(name))
            return &*function;
    return nullptr;
}

const SourceFunction* SourceOutline::functionAt(std::uint32_t line) const {
    const auto function = std::ranges::lower_bound(functions_, line, {}, &SourceFunction::lastLine);
    return function != functions_.end() && function->firstLine <= line ? &*function : nullptr;
}

} // namespace passlens
