// Ties each name in an expression, and each variable's type, to its declaration.
#include "core/model/keywords.h"
#include "core/source/syntax_tree.h"

#include <algorithm>
#include <ranges>

namespace passlens {
namespace {

using Kind = Declaration::Kind;

class NameLookup {
public:
    explicit NameLookup(SyntaxTree& tree) : tree_(tree), tokens_(tree.text.tokens), declarations_(tree.declarations) {
        for (Index each = 0; each < count(declarations_); ++each) {
            Index container = declarations_[each].parent;
            if (container != kNone && declarations_[container].kind == Kind::Buffer &&
                !declarations_[container].hasInstance)
                container = declarations_[container].parent;
            within_[{canonical(container), declarations_[each].name}].push_back(each);
        }
    }

    void run() {
        for (Declaration& declaration : declarations_) {
            if (declaration.typeDeclaration != kNone || declaration.type.empty())
                continue;
            for (Index token = declaration.specifiers.end - 1;
                 token >= declaration.specifiers.begin && declaration.typeDeclaration == kNone; --token)
                if (tokens_[token].text == declaration.type)
                    declaration.typeDeclaration = lookUp(token, declaration.parent, true);
        }
        for (Index statement = 0; statement < count(tree_.statements); ++statement) {
            const TokenRange range = tree_.statements[statement].expression;
            for (Index token = range.begin; token < range.end; ++token)
                if (tokens_[token].isWord() && !isAmong(textAt(token - 1), " . -> ") && textAt(token + 1) != "::")
                    addUse(token, statement);
        }
    }

private:
    [[nodiscard]] std::string_view textAt(Index at) const {
        return at >= 0 && at < count(tokens_) ? tokens_[at].text : "";
    }

    /// A namespace may be opened many times.
    [[nodiscard]] Index canonical(Index container) const {
        if (container == kNone || declarations_[container].kind != Kind::Namespace)
            return container;
        const auto first = within_.find({canonical(declarations_[container].parent), declarations_[container].name});
        return first == within_.end() ? container : first->second.front();
    }

    [[nodiscard]] Index findIn(Index container, Index token, bool isType) const {
        constexpr std::size_t kMostNamesakes = 1000;
        const auto found = within_.find({canonical(container), tokens_[token].text});
        if (found == within_.end() || found->second.size() > kMostNamesakes)
            return kNone;
        const bool isFunction = container != kNone && declarations_[container].kind == Kind::Function;
        for (const Index each : std::views::reverse(found->second)) {
            const Declaration& candidate = declarations_[each];
            // GLSL reads `float x = x` as the outer one and HLSL as the inner, which is of no use to either.
            if ((candidate.kind < Kind::Function) == isType &&
                (!isFunction || (candidate.scope.holds(token) && !candidate.initialiser.holds(token))))
                return each;
        }
        return kNone;
    }

    /// The struct or namespace ahead of the `::` at this token.
    [[nodiscard]] Index qualifierOf(Index token, Index from, int depth) const {
        constexpr int kDeepest = 16;
        return token >= 2 && tokens_[token - 2].isWord() && depth < kDeepest ? lookUp(token - 2, from, true, depth + 1)
                                                                             : kNone;
    }

    [[nodiscard]] Index lookUp(Index token, Index from, bool isType, int depth = 0) const {
        if (textAt(token - 1) == "::") {
            const Index container = qualifierOf(token, from, depth);
            return container == kNone && token >= 2 && tokens_[token - 2].text != "return" &&
                           (tokens_[token - 2].isWord() || textAt(token - 2) == ">")
                       ? kNone
                       : findIn(container, token, isType);
        }
        for (Index container = from;;) {
            if (const Index found = findIn(container, token, isType); found != kNone || container == kNone)
                return found;
            const Declaration& outer = declarations_[container];
            // It may be a base's member, or have been declared in what was skipped.
            if (!isType && (outer.hasBases || (outer.hasGaps && outer.kind == Kind::Struct)))
                return kNone;
            const bool isOutOfLine = outer.kind == Kind::Function && textAt(outer.nameToken - 1) == "::";
            container = isOutOfLine ? qualifierOf(outer.nameToken, outer.parent, depth) : outer.parent;
            if (isOutOfLine && (container == kNone || container > from))
                return kNone;
        }
    }

    void addUse(Index token, Index statement) {
        Use use{.token = token,
                .declaration = lookUp(token, tree_.statements[statement].owner, false),
                .statement = statement};
        if (use.declaration == kNone)
            return;
        Index next = token + 1;
        while ((textAt(next) == "." && next + 1 < count(tokens_)) ||
               (textAt(next) == "[" && tokens_[next].partner != kNone)) {
            use.isIndexed = use.isIndexed || textAt(next) == "[";
            if (use.member.empty() && textAt(next) == ".")
                use.member = textAt(next + 1);
            next = textAt(next) == "." ? next + 2 : tokens_[next].partner + 1;
        }
        if (textAt(next) == "=")
            use.kind = Use::Kind::Assigned;
        else if (isAmong(textAt(next), " += -= *= /= %= &= |= ^= <<= >>= ++ -- ") ||
                 isAmong(textAt(token - 1), " ++ -- "))
            use.kind = Use::Kind::Updated;
        tree_.uses.push_back(use);
    }

    SyntaxTree& tree_;
    const std::vector<Token>& tokens_;
    std::vector<Declaration>& declarations_;
    std::map<std::pair<Index, std::string_view>, std::vector<Index>> within_;
};

} // namespace

void resolveNames(SyntaxTree& tree) {
    NameLookup(tree).run();
}

} // namespace passlens
