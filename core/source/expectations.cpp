#include "core/source/expectations.h"

#include "core/model/keywords.h"

namespace passlens {
namespace {

Expectation parse(std::string_view text, const Position& at) {
    Expectation expectation{at, std::string(trimmed(text))};
    const LexedFile lexed(expectation.text);
    for (const Token& token : lexed.tokens) {
        if (expectation.sign.empty() && isAmong(token.text, " == != < <= > >= "))
            expectation.sign = token.text;
        else if (expectation.sign.empty())
            expectation.name += token.text;
        else if (expectation.numbers.empty() || token.text == ",")
            expectation.numbers.emplace_back(isAmong(token.text, " , ( { ") ? "" : token.text);
        else if (!isAmong(token.text, " ( ) { } ; "))
            expectation.numbers.back() += token.text;
    }
    for (std::string& number : expectation.numbers)
        if (number.size() > 1 && !number.starts_with("0x") && contains("fFuU", number.substr(number.size() - 1)) &&
            number != "inf")
            number.pop_back();
    if (expectation.name.empty())
        expectation.numbers.clear();
    return expectation;
}

} // namespace

std::vector<Expectation> expectationsIn(const SyntaxTree& tree) {
    constexpr std::string_view kOpening = "expect:";
    constexpr std::uint32_t kFarthest = 100;
    std::vector<Expectation> expectations;
    for (const Token& comment : tree.text.comments) {
        if (!comment.text.starts_with(kOpening))
            continue;
        Position at = comment.at;
        while (!tree.hasTokens(at) && at.line < comment.at.line + kFarthest)
            ++at.line;
        for (std::string_view rest = comment.text.substr(kOpening.size());; rest.remove_prefix(rest.find("&&") + 2)) {
            expectations.push_back(parse(rest.substr(0, rest.find("&&")), tree.hasTokens(at) ? at : comment.at));
            if (!contains(rest, "&&"))
                break;
        }
    }
    return expectations;
}

} // namespace passlens
