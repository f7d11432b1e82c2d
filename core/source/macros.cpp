#include "core/source/macros.h"

#include "core/model/keywords.h"

#include <algorithm>
#include <ranges>

namespace passlens {
namespace {

constexpr std::size_t kMostTokens = 4'000'000;
constexpr int kDeepest = 200;

/// Empty where it rests on an unknown macro.
using Value = std::optional<std::int64_t>;

Value apply(std::string_view sign, std::int64_t a, std::int64_t b) {
    constexpr std::int64_t kLargest = INT32_MAX; // Past this, compilers differ in width and signedness.
    if (std::abs(a) > kLargest || std::abs(b) > kLargest || (isAmong(sign, " / % ") && b == 0) ||
        (isAmong(sign, " << >> ") && (b < 0 || b > 30)))
        return std::nullopt;
    if (sign == "/" || sign == "%")
        return sign == "/" ? a / b : a % b;
    if (sign == "<<" || sign == ">>")
        return sign == "<<" ? a << b : a >> b;
    const std::initializer_list<std::pair<std::string_view, std::int64_t>> results{
        {"*", a * b},   {"+", a + b},   {"-", a - b},   {"<", a < b}, {">", a > b}, {"<=", a <= b},
        {">=", a >= b}, {"==", a == b}, {"!=", a != b}, {"&", a & b}, {"^", a ^ b}, {"|", a | b}};
    return std::ranges::find(results, sign, &std::pair<std::string_view, std::int64_t>::first)->second;
}

class Condition {
public:
    Condition(std::span<const Token> tokens, const Macros& macros) : rest_(tokens), macros_(macros) {}

    std::optional<bool> evaluate() {
        const Value value = binary(0, 0);
        return value && rest_.empty() && !isMalformed_ ? std::optional(*value != 0) : std::nullopt;
    }

private:
    Value binary(std::size_t level, int depth) {
        static constexpr std::array kLevels{" || ",    " && ",        " | ",     " ^ ",   " & ",
                                            " == != ", " < > <= >= ", " << >> ", " + - ", " * / % "};
        if (level == kLevels.size())
            return unary(depth);
        Value left = binary(level + 1, depth);
        while (!rest_.empty() && isAmong(rest_.front().text, kLevels.at(level))) {
            const std::string_view sign = take().text;
            const Value right = binary(level + 1, depth);
            // Either side of && or || may settle it alone.
            const auto settles = [&](const Value& side) { return side && (*side != 0) == (sign == "||"); };
            if (level < 2 && (settles(left) || settles(right)))
                left = sign == "||";
            else if (!left || !right)
                left.reset();
            else
                left = level < 2 ? Value(sign == "&&") : apply(sign, *left, *right);
        }
        return left;
    }

    Value unary(int depth) {
        const Token token = depth > kDeepest ? Token{} : take();
        if (token.text == "(") {
            const Value inner = binary(0, depth + 1);
            isMalformed_ = take().text != ")" || isMalformed_;
            return inner;
        }
        if (isAmong(token.text, " ! - + ~ ")) {
            const Value operand = unary(depth + 1);
            if (!operand || token.text == "+")
                return operand;
            return token.text == "!" ? Value(*operand == 0) : -*operand - static_cast<int>(token.text == "~");
        }
        isMalformed_ = isMalformed_ || (!token.isWord() && token.kind != Token::Kind::Number);
        if (token.isUncertain || isMalformed_ || isAmong(token.text, " true false "))
            return std::nullopt;
        if (token.isWord())
            return macros_.isDefined(token.text).has_value() ? Value(0) : std::nullopt;
        const std::string digits(token.text);
        char* end = nullptr;
        const std::int64_t number = std::strtoll(digits.c_str(), &end, 0);
        return std::string_view(end).find_first_not_of("uUlL") == std::string_view::npos && number <= INT32_MAX
                   ? Value(number)
                   : std::nullopt;
    }

    Token take() { return rest_.empty() ? Token{} : std::exchange(rest_, rest_.subspan(1)).front(); }

    std::span<const Token> rest_;
    const Macros& macros_;
    bool isMalformed_ = false;
};

} // namespace

void Macros::apply(const Directive& directive, bool isUncertain) {
    std::span<const Token> rest = directive.operands;
    if (rest.empty())
        return;
    const std::string_view name = rest.front().text;
    Macro& macro = macros_[name];
    // Of several uncertain definitions the first stays, as it is the first arm that is certain to be read.
    if (isUncertain && macro.isDefined) {
        macro.isUncertain = true;
        return;
    }
    macro = {.isDefined = directive.keyword == "define", .isUncertain = isUncertain};
    rest = rest.subspan(1);
    macro.isFunctionLike =
        !rest.empty() && rest.front().text == "(" && rest.front().text.data() == std::to_address(name.end());
    for (bool isOpen = macro.isFunctionLike; isOpen && !rest.empty(); rest = rest.subspan(1)) {
        isOpen = rest.front().text != ")";
        if (rest.front().isWord() || rest.front().text == "...")
            macro.parameters.push_back(rest.front().isWord() ? rest.front().text : "__VA_ARGS__");
    }
    macro.body = rest;
}

std::optional<bool> Macros::isDefined(std::string_view name) const {
    if (const auto found = macros_.find(name); found != macros_.end())
        return found->second.isUncertain ? std::nullopt : std::optional(found->second.isDefined);
    const bool mayBeBuiltIn = name.starts_with("__") || name.starts_with("GL_") || isAmong(name, " VULKAN SPIRV ");
    return name == "__cplusplus" || (knowsAll && !mayBeBuiltIn) ? std::optional(false) : std::nullopt;
}

std::optional<Macros::Arguments> Macros::takeArguments(const Macro& macro, Pending& pending) {
    const auto next = std::ranges::find(std::views::reverse(pending), nullptr, &Pending::value_type::second);
    if (next == pending.rend() || next->first.text != "(")
        return std::nullopt;
    Arguments arguments(1);
    for (int depth = 0; !pending.empty();) {
        const auto [token, ended] = pending.back();
        pending.pop_back();
        if (ended != nullptr) {
            ended->isBeingExpanded = false;
            continue;
        }
        depth += static_cast<int>(token.text == "(") - static_cast<int>(token.text == ")");
        if (depth == 0)
            break;
        if (depth == 1 && token.text == "," && arguments.size() < macro.parameters.size())
            arguments.emplace_back();
        else if (depth > 1 || token.text != "(")
            arguments.back().push_back(token);
    }
    return arguments;
}

std::vector<Token> Macros::substitute(const Macro& macro, const Token& name, const Arguments& arguments, int depth) {
    std::vector<Token> result;
    std::size_t leftBegin = 0; // Of what stands to the left of a ##, which may be empty.
    for (std::size_t at = 0; at < macro.body.size(); ++at) {
        Token token = macro.body[at];
        token.at = name.at;
        const std::string_view before = at == 0 ? "" : macro.body[at - 1].text;
        const bool isPasted = before == "##" || (at + 1 < macro.body.size() && macro.body[at + 1].text == "##");
        const auto parameter =
            static_cast<std::size_t>(std::ranges::find(macro.parameters, token.text) - macro.parameters.begin());
        if (token.text == "##" || token.text == "#")
            continue;
        const std::size_t begin = result.size();
        if (before == "#")
            result.push_back({"\"\"", name.at, Token::Kind::String});
        else if (parameter == macro.parameters.size())
            result.push_back(token);
        else if (parameter < arguments.size() && isPasted)
            result.insert(result.end(), arguments[parameter].begin(), arguments[parameter].end());
        else if (parameter < arguments.size())
            expand(arguments[parameter], result, depth + 1);
        if (before == "##" && begin > leftBegin && begin < result.size()) {
            Token& left = result[begin - 1];
            left.text = pasted_.emplace_back(concat(left.text, result[begin].text));
            left.isUncertain = left.isUncertain || result[begin].isUncertain;
            work_ += left.text.size();
            result.erase(result.begin() + static_cast<std::ptrdiff_t>(begin));
        }
        leftBegin = before == "##" ? leftBegin : begin;
        work_ += result.size() - std::min(begin, result.size());
        if (work_ > kMostTokens)
            throw SourceTooLarge();
    }
    for (Token& token : result) {
        token.isFromMacro = true;
        token.isUncertain = token.isUncertain || macro.isUncertain || name.isUncertain;
    }
    return result;
}

void Macros::expand(std::span<const Token> tokens, std::vector<Token>& out, int depth) {
    constexpr Index kNeverExpanded = -2; // A macro's name within its own expansion, even if it is an argument later.
    work_ += tokens.size() + 1;
    if (depth > kDeepest || work_ > kMostTokens)
        throw SourceTooLarge();
    Pending pending;
    for (const Token& token : std::views::reverse(tokens))
        pending.emplace_back(token, nullptr);
    while (!pending.empty()) {
        auto [token, ended] = pending.back();
        pending.pop_back();
        if (ended != nullptr) {
            ended->isBeingExpanded = false;
            continue;
        }
        const auto found = token.isWord() && token.partner != kNeverExpanded ? macros_.find(token.text) : macros_.end();
        Macro* const macro = found == macros_.end() || !found->second.isDefined ? nullptr : &found->second;
        std::optional<Arguments> arguments;
        if (macro != nullptr && macro->isBeingExpanded)
            token.partner = kNeverExpanded;
        else if (macro != nullptr)
            arguments = macro->isFunctionLike ? takeArguments(*macro, pending) : Arguments{};
        if (macro == nullptr || !arguments) {
            out.push_back(token);
            continue;
        }
        const std::vector<Token> replacement = substitute(*macro, token, *arguments, depth);
        macro->isBeingExpanded = true;
        pending.emplace_back(Token{}, macro);
        for (const Token& each : std::views::reverse(replacement))
            pending.emplace_back(each, nullptr);
    }
}

std::optional<bool> Macros::evaluate(std::span<const Token> condition) {
    std::vector<Token> answered;
    for (std::size_t at = 0; at < condition.size(); ++at) {
        if (condition[at].text != "defined" || at + 1 == condition.size()) {
            answered.push_back(condition[at]);
            continue;
        }
        ++at;
        const bool hasParentheses = condition[at].text == "(" && at + 2 < condition.size();
        const std::optional<bool> answer = isDefined(condition[hasParentheses ? at + 1 : at].text);
        answered.push_back({answer == true ? "1" : "0", {}, Token::Kind::Number, false, !answer});
        at += hasParentheses ? 2 : 0;
    }
    std::vector<Token> expanded;
    expand(answered, expanded);
    return Condition(expanded, *this).evaluate();
}

} // namespace passlens
