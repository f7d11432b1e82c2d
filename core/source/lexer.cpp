#include "core/source/lexer.h"

#include "core/model/keywords.h"
#include "core/source/lines.h"

#include <algorithm>

namespace passlens {
namespace {

bool isWordCharacter(char character) {
    const auto byte = static_cast<unsigned char>(character);
    return std::isalnum(byte) != 0 || character == '_' || byte >= 0x80;
}

bool isDigit(char character) {
    return character >= '0' && character <= '9';
}

class Lexer {
public:
    explicit Lexer(LexedFile& file)
        : file_(file), text_(file.text), at_(text_.starts_with("\xEF\xBB\xBF") ? 3 : 0), lineStart_(at_) {}

    void run() {
        bool startsLine = true;
        while (at_ < text_.size()) {
            const std::string_view rest = text_.substr(at_);
            if (rest.front() == '\n' || rest.front() == '\r') {
                endDirective();
                advance(1);
                startsLine = true;
            } else if (const std::size_t blank = sizeOfBlank(rest); blank > 0) {
                if (rest.starts_with("//"))
                    file_.comments.push_back({trimmed(rest.substr(2, blank - 2)), {kNone, line_}});
                advance(blank);
            } else if (std::exchange(startsLine, false) && rest.front() == '#') {
                directive_ = Directive{.line = line_, .nextToken = count(file_.tokens)};
                advance(1);
            } else {
                addToken(rest);
            }
        }
        endDirective();
    }

private:
    /// Spaces, comments, and line ends that a backslash cancels.
    static std::size_t sizeOfBlank(std::string_view rest) {
        if (rest.starts_with("/*"))
            return std::min(rest.find("*/", 2), rest.size()) + 2;
        if (rest.starts_with("\\\r\n"))
            return 3;
        if (rest.starts_with("\\\n") || rest.starts_with("\\\r"))
            return 2;
        if (!rest.starts_with("//"))
            return static_cast<unsigned char>(rest.front()) <= ' ' ? 1 : 0;
        std::size_t end = rest.find_first_of("\r\n");
        while (end != std::string_view::npos && rest[end - 1] == '\\')
            end = rest.find_first_of("\r\n", end - 1 + sizeOfBlank(rest.substr(end - 1)));
        return std::min(end, rest.size());
    }

    static std::pair<Token::Kind, std::size_t> scan(std::string_view rest, bool isFileName) {
        std::size_t size = 1;
        if (rest.front() == '"' || (isFileName && rest.front() == '<')) {
            const char closer = rest.front() == '"' ? '"' : '>';
            for (; size < rest.size() && rest[size] != closer && rest[size] != '\n' && rest[size] != '\r'; ++size)
                size += static_cast<std::size_t>(!isFileName && rest.substr(size, 2) == "\\\"");
            return {Token::Kind::String, size + static_cast<std::size_t>(size < rest.size() && rest[size] == closer)};
        }
        if (isDigit(rest.front()) || (rest.size() > 1 && rest.front() == '.' && isDigit(rest[1]))) {
            const auto isExponentsSign = [&] {
                return contains("+-", rest.substr(size, 1)) && (rest[size - 1] | ' ') == 'e' && !rest.starts_with("0x");
            };
            while (size < rest.size() && (isWordCharacter(rest[size]) || rest[size] == '.' || isExponentsSign()))
                ++size;
            return {Token::Kind::Number, size};
        }
        if (isWordCharacter(rest.front()))
            return {Token::Kind::Word, std::ranges::find_if_not(rest, isWordCharacter) - rest.begin()};
        if (rest.size() < 2 || !contains("=<>+-&|^:#.", rest.substr(1, 1)))
            return {Token::Kind::Punctuator, 1};
        if (isAmong(rest.substr(0, 3), " <<= >>= ... "))
            return {Token::Kind::Punctuator, std::min<std::size_t>(rest.size(), 3)};
        return {Token::Kind::Punctuator,
                isAmong(rest.substr(0, 2), " == != <= >= += -= *= /= %= &= |= ^= << >> ++ -- && || ^^ :: ## -> ") ? 2
                                                                                                                  : 1};
    }

    void addToken(std::string_view rest) {
        const bool isFileName = directive_ && directive_->keyword == "include" && directive_->operands.empty();
        const auto [kind, size] = scan(rest, isFileName);
        const Token token{rest.substr(0, size), {kNone, line_, static_cast<std::uint32_t>(at_ - lineStart_ + 1)}, kind};
        at_ += token.text.size();
        if (!directive_)
            file_.tokens.push_back(token);
        else if (directive_->keyword.empty() && directive_->operands.empty() && token.isWord())
            directive_->keyword = token.text;
        else
            directive_->operands.push_back(token);
        if (directive_ && isFileName && kind == Token::Kind::String && size > 2) {
            directive_->included = token.text.substr(1, size - 2);
            directive_->isAngled = rest.front() == '<';
        }
    }

    void endDirective() {
        if (std::optional<Directive> directive = std::exchange(directive_, {})) {
            directive->lastLine = line_;
            file_.directives.push_back(std::move(*directive));
        }
    }

    void advance(std::size_t size) {
        for (const std::size_t end = std::min(at_ + size, text_.size()); at_ < end; ++at_) {
            if (text_[at_] == '\n' || (text_[at_] == '\r' && text_.substr(at_ + 1, 1) != "\n")) {
                ++line_;
                lineStart_ = at_ + 1;
            }
        }
    }

    LexedFile& file_;
    std::string_view text_;
    std::size_t at_;
    std::size_t lineStart_;
    std::uint32_t line_ = 1;
    std::optional<Directive> directive_;
};

} // namespace

LexedFile::LexedFile(std::string content) : text(std::move(content)), lines_(splitLines(text)) {
    Lexer(*this).run();
}

std::string_view LexedFile::line(std::uint32_t number) const {
    return number == 0 || number > lineCount() ? std::string_view{} : lines_[number - 1];
}

const Directive* LexedFile::directiveAt(std::uint32_t number) const {
    const auto found = std::ranges::lower_bound(directives, number, {}, &Directive::lastLine);
    return found != directives.end() && found->line <= number ? &*found : nullptr;
}

bool LexedFile::mentions(std::uint32_t number, std::string_view word) const {
    const auto onLine = std::ranges::equal_range(tokens, number, {}, [](const Token& token) { return token.at.line; });
    return std::ranges::count(onLine, word, &Token::text) > 0;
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

std::string_view unqualified(std::string_view name) {
    name = name.substr(0, name.find_first_of("<("));
    return name.substr(name.find_last_of(".:") + 1);
}

} // namespace passlens
