#include "core/inputs/modules/number_list.h"

#include "core/formats/dxil/container.h"
#include "core/formats/spirv/tools.h"
#include "core/support/files.h"

#include <algorithm>
#include <charconv>

namespace passlens {
namespace {

/// Words and single marks, less commas, comments, directives and what `#if 0` switches off.
class Tokens {
public:
    explicit Tokens(std::string_view text) : text_(text), rest_(text) {}

    /// Empty at the end.
    std::string_view next() {
        while (!(rest_ = rest_.substr(std::min(rest_.find_first_not_of(" \t\n,"), rest_.size()))).empty()) {
            if (rest_.starts_with("#if 0"))
                skipPast("#endif");
            else if (rest_.starts_with("//") || rest_.starts_with('#'))
                skipPast("\n");
            else if (rest_.starts_with("/*"))
                skipPast("*/");
            else
                break;
        }
        const auto* const end =
            std::ranges::find_if(rest_, [](unsigned char each) { return std::isalnum(each) == 0 && each != '_'; });
        const std::string_view token = rest_.substr(0, std::max<std::size_t>(end - rest_.begin(), 1));
        rest_.remove_prefix(token.size());
        return token;
    }

    [[nodiscard]] std::ptrdiff_t line() const { return std::count(text_.begin(), rest_.begin(), '\n') + 1; }

private:
    void skipPast(std::string_view mark) {
        const std::size_t at = rest_.find(mark);
        rest_.remove_prefix(at == std::string_view::npos ? rest_.size() : at + mark.size());
    }

    std::string_view text_;
    std::string_view rest_;
};

std::optional<std::uint32_t> numberOf(std::string_view token, int base) {
    token = token.substr(0, token.find_last_not_of("uUlL") + 1);
    if (token.starts_with("0x") || token.starts_with("0X"))
        std::tie(token, base) = std::pair(token.substr(2), 16);
    std::uint32_t value = 0;
    const auto [end, error] = std::from_chars(token.data(), token.data() + token.size(), value, base);
    return error == std::errc() && end == token.data() + token.size() ? std::optional(value) : std::nullopt;
}

struct Form {
    int base = 10;         ///< Of a number without 0x.
    std::size_t bytes = 1; ///< In each number.
};

void appendNumber(std::string& module, std::uint32_t value, const Form& form) {
    for (std::size_t byte = 0; byte < form.bytes; ++byte)
        module += static_cast<char>(value >> (8 * byte));
}

/// The way of reading the numbers that makes them start with a magic number.
std::optional<Form> formOf(const Tokens& start) {
    for (const Form form : {Form{10, 4}, {16, 4}, {10, 1}, {16, 1}}) {
        std::string opening;
        for (Tokens tokens = start; opening.size() < sizeof(std::uint32_t);)
            appendNumber(opening, numberOf(tokens.next(), form.base).value_or(0), form);
        if (spirv::hasMagicNumber(opening) || (form.bytes == 1 && dxil::isContainer(opening)))
            return form;
    }
    return std::nullopt;
}

/// Moves past `const uint32_t name[] = {`. Shader source fails within a few words, and is not read further.
bool enterArray(Tokens& tokens) {
    constexpr int kLongestDeclaration = 64;
    for (int left = kLongestDeclaration; left > 0; --left)
        if (tokens.next() == "{" && formOf(tokens))
            return true;
    return false;
}

} // namespace

std::optional<std::string> moduleInNumberList(std::string_view text, const std::string& path) {
    Tokens tokens(text);
    const bool isArray = !formOf(tokens);
    if (isArray && !enterArray(tokens))
        return std::nullopt;
    const Form form = formOf(tokens).value_or(Form{});
    std::string module;
    for (std::string_view token = tokens.next(); token != (isArray ? "}" : ""); token = tokens.next()) {
        const std::optional<std::uint32_t> value = numberOf(token, form.base);
        if (!value || (form.bytes == 1 && *value > UINT8_MAX))
            throw UserError(path, token.empty()
                                      ? "this array of a module is cut short"
                                      : concat("line ", tokens.line(), " has '", token, "' among a module's numbers"));
        appendNumber(module, *value, form);
    }
    // A shader may well have a magic number in an array of its own.
    if (module.size() <= spirv::kHeaderWords * sizeof(std::uint32_t))
        return std::nullopt;
    if (enterArray(tokens))
        throw UserError(path, concat("this holds several modules, the second on line ", tokens.line(),
                                     "; give each a file of its own"));
    return module;
}

} // namespace passlens
