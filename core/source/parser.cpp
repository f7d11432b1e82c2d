// Finds declarations and statements by their shape alone.
//
// No name is looked up. A declaration is two or more names in a row, of which the last is declared and the one before,
// qualifiers apart, is its type; no expression starts so in any of the three languages. Brackets are paired
// beforehand, so whatever has no known shape is skipped to its semicolon or closing brace, and parsing goes on.
#include "core/model/keywords.h"
#include "core/source/syntax_tree.h"

#include <algorithm>
#include <charconv>

namespace passlens {
namespace {

using Kind = Declaration::Kind;

constexpr int kDeepest = 256;
constexpr Index kLongestTypeArguments = 200;

bool isQualifier(std::string_view word) {
    return isAmong(word,
                   " const static inline in out inout uniform precise highp mediump lowp volatile extern unsigned "
                   "row_major column_major snorm unorm groupshared nointerpolation public internal private ");
}

class Parser {
public:
    explicit Parser(SyntaxTree& tree) : tree_(tree), tokens_(tree.text.tokens), declarations_(tree.declarations) {}

    void parseMembers(TokenRange range, Index parent, int depth) {
        for (Index at = range.begin; at < range.end;) {
            const Index end = depth < kDeepest ? parseDeclaration({at, range.end}, {parent, {}, kNone, depth}) : kNone;
            at = end == kNone ? skip({at, range.end}, parent) : end;
        }
    }

private:
    /// What lies around a declaration or a statement.
    struct Place {
        Index parent = kNone;
        TokenRange scope; ///< Empty outside functions.
        Index statement = kNone;
        int depth = 0;
    };

    /// The names that open a declaration.
    struct Head {
        std::vector<Index> names; ///< The last part of each, qualifiers left out.
        std::vector<Index> starts;
        Index qualifiers = 0;
        Index end = 0;
        bool isTemplate = false;
    };

    [[nodiscard]] std::string_view textAt(Index at) const { return at < count(tokens_) ? tokens_[at].text : ""; }
    [[nodiscard]] bool isWord(Index at) const { return at < count(tokens_) && tokens_[at].isWord(); }
    /// Past the token, or past all that it encloses.
    [[nodiscard]] Index after(Index at) const {
        return at < count(tokens_) && tokens_[at].partner != kNone ? tokens_[at].partner + 1 : at + 1;
    }
    [[nodiscard]] bool opens(Index at, std::string_view bracket) const {
        return textAt(at) == bracket && tokens_[at].partner != kNone;
    }
    [[nodiscard]] TokenRange inside(Index open) const { return {open + 1, tokens_[open].partner}; }

    /// The first of `signs` outside all brackets, or the end.
    [[nodiscard]] Index find(TokenRange range, std::string_view signs) const {
        while (range.begin < range.end &&
               (tokens_[range.begin].kind != Token::Kind::Punctuator || !isAmong(textAt(range.begin), signs)))
            range.begin = after(range.begin);
        return std::min(range.begin, range.end);
    }

    /// Past the `<…>` that starts here; `at` itself if it is no such list.
    [[nodiscard]] Index afterTypeArguments(Index at, Index limit) const {
        int depth = 0;
        for (Index next = at; textAt(at) == "<" && next < std::min(limit, at + kLongestTypeArguments);
             next = after(next)) {
            const std::string_view text = textAt(next);
            if (isAmong(text, " ; { ) ] && || ? "))
                break;
            depth += static_cast<int>(text == "<") - static_cast<int>(text == ">") - (text == ">>" ? 2 : 0);
            if (depth <= 0)
                return next + 1;
        }
        return at;
    }

    /// To the next comma that is in no bracket and in no list of type arguments that is then called.
    [[nodiscard]] Index endOfExpression(TokenRange range) const {
        Index at = range.begin;
        while (at < range.end && textAt(at) != "," && textAt(at) != ";") {
            const Index past = afterTypeArguments(at, range.end);
            at = past > at && isAmong(textAt(past), " ( :: ) ") ? past : after(at);
        }
        return std::min(at, range.end);
    }

    Index skip(TokenRange range, Index parent) {
        // An unknown macro may stand alone ahead of a sound declaration.
        const bool isCall = isWord(range.begin) && opens(range.begin + 1, "(") && isWord(after(range.begin + 1));
        const Index end = std::min(isCall ? after(range.begin + 1) : after(find(range, " ; { ")), range.end);
        tree_.skipped.push_back({range.begin, end});
        if (parent != kNone)
            declarations_[parent].hasGaps = true;
        return end;
    }

    [[nodiscard]] Head headOf(TokenRange range) const {
        Head head;
        Index at = range.begin;
        while (at < range.end) {
            const std::string_view text = textAt(at);
            if (opens(at, "[") && (head.names.empty() || isWord(after(at)) || afterLengths(at) != kNone)) {
                at = after(at);
            } else if (isAmong(text, " template __generic ") && textAt(at + 1) == "<") {
                head.isTemplate = true;
                at = afterTypeArguments(at + 1, range.end);
            } else if (opens(at + 1, "(") &&
                       (isAmong(text, " layout __attribute__ subroutine ") || text.starts_with("spirv_"))) {
                ++head.qualifiers;
                at = after(at + 1);
            } else if (isQualifier(text) && (isWord(at + 1) || textAt(at + 1) == "[" || textAt(at + 1) == "::")) {
                ++head.qualifiers;
                ++at;
            } else if (isWord(at) || (text == "::" && isWord(at + 1))) {
                head.starts.push_back(at);
                at = readName({text == "::" ? at + 1 : at, range.end}, head);
            } else {
                break;
            }
        }
        head.end = std::min(at, range.end);
        return head;
    }

    /// GLSL may have a type's lengths ahead of the name. kNone unless a name follows them.
    [[nodiscard]] Index afterLengths(Index at) const {
        constexpr int kMostDimensions = 16;
        for (int dimension = 0; dimension < kMostDimensions && opens(at, "["); ++dimension)
            at = after(at);
        return isWord(at) ? at : kNone;
    }

    Index readName(TokenRange range, Head& head) const {
        Index name = range.begin;
        Index next = afterTypeArguments(name + 1, range.end);
        for (; textAt(next) == "::" && isWord(next + 1) && next + 1 < range.end;
             next = afterTypeArguments(name + 1, range.end))
            name = next + 1;
        head.names.push_back(name);
        if (textAt(name) == "operator" && head.names.size() > 1)
            return isWord(name + 1) ? find({name + 1, range.end}, " ( ") : std::min(after(name + 1), range.end);
        return next;
    }

    Index add(Kind kind, Index nameToken, const Head& head, Index begin, Index parent) {
        const bool isInTemplate = parent != kNone && declarations_[parent].isTemplate;
        return append(declarations_,
                      Declaration{.kind = kind,
                                  .name = isWord(nameToken) ? textAt(nameToken) : "",
                                  .nameToken = nameToken,
                                  .parent = parent,
                                  .tokens = {begin, nameToken + 1},
                                  .specifiers = {begin, head.starts.empty() ? begin : head.starts.back()},
                                  .isTemplate = head.isTemplate || isInTemplate,
                                  .isUncertain = tokens_[nameToken].isUncertain});
    }

    void setType(Declaration& declaration, const Head& head) const {
        const Index type = head.names[head.names.size() - 2];
        declaration.type = textAt(type);
        declaration.hasTypeArguments = textAt(type + 1) == "<" || textAt(type - 1 < 0 ? 0 : type - 1) == "unsigned";
    }

    Index addLengths(Index at, Declaration& declaration) const {
        for (; opens(at, "["); at = after(at)) {
            const std::string_view digits = after(at) == at + 3 && !tokens_[at + 1].isUncertain ? textAt(at + 1) : "";
            std::int64_t length = 0;
            const char* const end = digits.data() + digits.size();
            const bool isDecimal =
                !digits.starts_with('0') && std::from_chars(std::to_address(digits.begin()), end, length).ptr == end;
            declaration.lengths.push_back(isDecimal ? length : 0);
        }
        return at;
    }

    /// Returns its end, or kNone if none starts here.
    Index parseDeclaration(TokenRange range, const Place& place) {
        const Head head = headOf(range);
        const std::string_view first = head.names.empty() ? "" : textAt(head.names.front());
        const std::string_view next = head.end < range.end ? textAt(head.end) : "";
        const bool isLocal = !place.scope.empty();
        const auto keyword = std::ranges::find_if(head.names, [&](Index name) {
            return isAmong(textAt(name), " struct class interface extension namespace cbuffer tbuffer enum ");
        });
        if (const Index brace = keyword == head.names.end() || next == "(" || next == "="
                                    ? range.end
                                    : find({head.end, range.end}, " { ; ");
            brace < range.end && opens(brace, "{") && head.names.end() - keyword <= 3)
            return parseContainer(range, head, *keyword, brace, place);
        if (!isLocal &&
            (isAmong(first,
                     " precision import __import module implementing __include using typealias associatedtype ") ||
             (next == ";" && (head.names.size() < 2 || keyword == head.names.end() - 2) &&
              (head.names.empty() || head.qualifiers > 0 || head.names.size() == 2))))
            return std::min(find(range, " ; ") + 1, range.end);
        if (!isLocal && next == "{" && opens(head.end, "{") && !head.names.empty() &&
            head.qualifiers + count(head.names) > 1 && first != "property")
            return parseContainer(range, head, kNone, head.end, place);
        if (!isLocal && next == "(" && opens(head.end, "(") && (head.names.size() > 1 || first.starts_with("__")))
            return parseFunction(range, head, place);
        if (head.names.size() < 2 || !isAmong(next, " ; = , [ : { "))
            return kNone;
        Declaration type;
        setType(type, head);
        addLengths(afterTypeArguments(head.names[head.names.size() - 2] + 1, range.end), type);
        type.kind = first == "typedef" ? Kind::Alias : kindOfVariableIn(place);
        return parseDeclarators(range, head.names.back(), head, type, place);
    }

    [[nodiscard]] Kind kindOfVariableIn(const Place& place) const {
        if (!place.scope.empty())
            return Kind::Local;
        return place.parent == kNone || declarations_[place.parent].kind == Kind::Namespace ? Kind::Global
                                                                                            : Kind::Member;
    }

    /// Lengths, semantics, a width and a value. Returns where they end.
    Index parseDeclaratorsTail(Index index, TokenRange range, const Place& place) {
        Declaration& declaration = declarations_[index];
        Index at = addLengths(range.begin, declaration);
        while (at + 1 < range.end && textAt(at) == ":") {
            declaration.isBitField = declaration.isBitField || !isWord(at + 1);
            if (declaration.semantic.empty() && isWord(at + 1) && textAt(at + 2) != "(")
                declaration.semantic = textAt(at + 1);
            at = find({at + 1, range.end}, " : = , ; < { ");
        }
        at = afterTypeArguments(at, range.end); // Annotations, which effects have.
        if (at < range.end && (textAt(at) == "=" || textAt(at) == "{")) {
            declaration.initialiser = {textAt(at) == "=" ? at + 1 : at, endOfExpression({at, range.end})};
            at = declaration.initialiser.end;
            const bool isOwn = declaration.kind != Kind::Local && declaration.kind != Kind::Parameter;
            tree_.statements.push_back({Statement::Kind::Declaration,
                                        {declaration.tokens.begin, at},
                                        declaration.initialiser,
                                        place.statement,
                                        isOwn ? index : place.parent});
        }
        return std::min(at, range.end);
    }

    Index parseDeclarators(TokenRange range, Index name, const Head& head, const Declaration& type,
                           const Place& place) {
        const Index first = count(declarations_);
        Index at = name - 1;
        do {
            const Index index = add(type.kind, at + 1, head, range.begin, place.parent);
            at = parseDeclaratorsTail(index, {at + 2, range.end}, place);
            Declaration& declaration = declarations_[index];
            std::tie(declaration.type, declaration.hasTypeArguments, declaration.typeDeclaration) =
                std::tie(type.type, type.hasTypeArguments, type.typeDeclaration);
            declaration.lengths.insert(declaration.lengths.end(), type.lengths.begin(), type.lengths.end());
            declaration.scope = {declaration.nameToken, place.scope.end};
        } while (at + 1 < range.end && textAt(at) == "," && isWord(at + 1));
        const Index end = at < range.end && textAt(at) == ";"
                              ? at + 1
                              : std::max(at, at < range.end ? skip({at, range.end}, place.parent) : at);
        for (Declaration& declaration : std::span(declarations_).subspan(first)) {
            declaration.tokens.end = end;
            declaration.isUncertain = declaration.isUncertain || end != at + 1;
        }
        return end;
    }

    /// With no keyword, it is an interface block.
    Index parseContainer(TokenRange range, const Head& head, Index keyword, Index brace, const Place& place) {
        const std::string_view word = keyword == kNone ? "cbuffer" : textAt(keyword);
        Kind kind = word.ends_with("buffer") ? Kind::Buffer : Kind::Struct;
        if (word == "namespace" || word == "enum")
            kind = word == "enum" ? Kind::Alias : Kind::Namespace;
        const Index index =
            add(kind, head.names.back() == keyword ? brace : head.names.back(), head, range.begin, place.parent);
        const Index end = after(brace);
        Declaration& container = declarations_[index];
        container.body = {brace, end};
        container.scope = {container.nameToken, place.scope.end};
        container.tokens.end = textAt(end) == ";" && end < range.end ? end + 1 : end;
        container.hasBases = kind == Kind::Struct && textAt(head.end) == ":";
        container.isTemplate = container.isTemplate || textAt(container.nameToken + 1) == "<";
        container.hasGaps = word == "extension" || word == "interface";
        // HLSL's buffers and namespaces end at their brace.
        const bool hasInstance = container.hasInstance = isWord(end) && end < range.end && kind != Kind::Namespace &&
                                                         (keyword == kNone || kind != Kind::Buffer) &&
                                                         isAmong(textAt(end + 1), " ; , [ = : ");
        const Declaration type{.kind = textAt(head.names.front()) == "typedef" ? Kind::Alias : kindOfVariableIn(place),
                               .type = container.name,
                               .typeDeclaration = index};
        if (kind != Kind::Alias)
            parseMembers(inside(brace), index, place.depth + 1);
        return hasInstance ? parseDeclarators(range, end, head, type, place) : declarations_[index].tokens.end;
    }

    Index parseFunction(TokenRange range, const Head& head, const Place& place) {
        const Index stop = find({after(head.end), range.end}, " { ; ");
        if (stop == range.end || (textAt(stop) == "{" && !opens(stop, "{")))
            return kNone;
        const Index name = head.names.back();
        const Index index = add(Kind::Function, name, head, range.begin, place.parent);
        Declaration& function = declarations_[index];
        if (head.names.size() > 1)
            setType(function, head);
        function.isTemplate = function.isTemplate || (textAt(name + 1) == "<" && function.name != "operator");
        function.parameters = inside(head.end);
        function.tokens.end = after(stop);
        if (const Index colon = find({after(head.end), stop}, " : "); colon + 1 < stop)
            function.semantic = textAt(colon + 1);
        if (textAt(stop) == ";")
            return stop + 1;
        const TokenRange body = function.body = {stop, after(stop)};
        for (TokenRange rest = function.parameters; !rest.empty();)
            rest.begin = parseParameter(rest, {index, body, kNone, place.depth}) + 1;
        parseStatement(body, {index, body, kNone, place.depth + 1});
        return body.end;
    }

    /// Returns the comma after it.
    Index parseParameter(TokenRange range, const Place& place) {
        const Head head = headOf(range);
        Index end = head.end;
        if (head.names.size() > 1) {
            const Index index = add(Kind::Parameter, head.names.back(), head, range.begin, place.parent);
            end = parseDeclaratorsTail(index, {head.names.back() + 1, range.end}, place);
            Declaration& parameter = declarations_[index];
            setType(parameter, head);
            addLengths(afterTypeArguments(head.names[head.names.size() - 2] + 1, range.end), parameter);
            parameter.tokens.end = end;
            parameter.scope = place.scope;
        }
        const Index comma = endOfExpression({end, range.end});
        if (comma != end && textAt(end) != "[")
            skip({range.begin, comma}, place.parent);
        return comma;
    }

    /// Returns its end.
    Index parseStatement(TokenRange range, Place place) {
        if (range.empty())
            return range.end;
        if (++place.depth > kDeepest)
            return skip(range, place.parent);
        Index at = range.begin;
        while (opens(at, "[") && after(at) < range.end)
            at = after(at);
        const Index index = append(tree_.statements, Statement{.parent = place.statement, .owner = place.parent});
        place.statement = index;
        const auto [kind, expression, end] = parseStatementsParts({at, range.end}, place);
        Statement& statement = tree_.statements[index];
        std::tie(statement.kind, statement.expression) = std::tie(kind, expression);
        statement.tokens = {range.begin, std::clamp(end, range.begin + 1, range.end)};
        return statement.tokens.end;
    }

    /// A statement that is not a block has a scope of its own too.
    Index parseBody(TokenRange range, const Place& place) {
        const Index first = count(declarations_);
        const Index end = parseStatement(range, place);
        closeScopes(first, end);
        return end;
    }

    void closeScopes(Index firstDeclaration, Index end) {
        for (Declaration& declaration : std::span(declarations_).subspan(firstDeclaration))
            declaration.scope.end = std::min(declaration.scope.end, end);
    }

    std::tuple<Statement::Kind, TokenRange, Index> parseStatementsParts(TokenRange range, Place place) {
        using enum Statement::Kind;
        const Index at = range.begin;
        const std::string_view word = textAt(at);
        if (opens(at, "{")) {
            place.scope = {at, after(at)};
            for (TokenRange rest = inside(at); !rest.empty();)
                rest.begin = parseStatement(rest, place);
            return {Block, {}, after(at)};
        }
        if (isAmong(word, " if switch while for ") && opens(at + 1, "(")) {
            const Index first = count(declarations_);
            TokenRange condition = inside(at + 1);
            if (const Index declared = isWord(at + 2) ? parseDeclaration(condition, place) : kNone; declared != kNone)
                condition.begin = declared;
            Index end = parseBody({after(at + 1), range.end}, place);
            if (word == "if" && end < range.end && textAt(end) == "else")
                end = parseBody({end + 1, range.end}, place);
            closeScopes(first, end);
            return {word == "if" || word == "switch" ? Branch : Loop, condition, end};
        }
        if (word == "do") {
            const Index end = parseBody({at + 1, range.end}, place);
            const Index semicolon = find({end, range.end}, " ; ");
            return {Loop, {end, semicolon}, semicolon + 1};
        }
        if (word == "case" || word == "default")
            return {Other, {}, find(range, " : ") + 1};
        if (const Index end =
                isAmong(word, " return else using precision throw defer ") ? kNone : parseDeclaration(range, place);
            end != kNone)
            return {Declaration, {}, end};
        const Index stop = find(range, " ; { ");
        if (stop == range.end || word == "else" || (textAt(stop) == "{" && !isAmong(textAt(stop - 1), " = return ")))
            return {Other, {}, skip(range, place.parent)};
        const Index semicolon = find(range, " ; ");
        // What a missing include defines may declare anything.
        if (tree_.text.lacksText && textAt(at + 1) == "(" && lowered(word) != word &&
            std::ranges::none_of(word, [](char each) { return each >= 'a'; }))
            declarations_[place.parent].hasGaps = true;
        return {word == "return" ? Return : Expression, {at, semicolon}, semicolon + 1};
    }

    SyntaxTree& tree_;
    const std::vector<Token>& tokens_;
    std::vector<Declaration>& declarations_;
};

} // namespace

void parseDeclarations(SyntaxTree& tree) {
    Parser(tree).parseMembers({0, count(tree.text.tokens)}, kNone, 0);
}

} // namespace passlens
