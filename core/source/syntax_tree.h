// What a shader's source declares and does, for HLSL, GLSL and Slang alike.
//
// It knows declarations, statements and the names in them, and neither types nor overloads. What it cannot parse it
// skips, and marks as uncertain. Callers draw no conclusion from an uncertain stretch.
#pragma once

#include "core/source/preprocessor.h"

#include <map>
#include <set>
#include <span>
#include <unordered_map>

namespace passlens {

/// Tokens `begin` to `end`, the end excluded.
struct TokenRange {
    Index begin = 0;
    Index end = 0;
    [[nodiscard]] bool empty() const { return begin >= end; }
    [[nodiscard]] bool holds(Index token) const { return begin <= token && token < end; }
};

struct Declaration {
    enum class Kind : std::uint8_t {
        Namespace,
        Struct,
        Buffer, ///< A cbuffer, or an interface block. Without an instance name, its members are globals too.
        Alias,  ///< A typedef or an enum.
        Function,
        Global,
        Member,
        Parameter,
        Local,
    };
    Kind kind = Kind::Global;
    std::string_view name;
    Index nameToken = 0;
    Index parent = kNone;  ///< The namespace, struct, buffer or function around it.
    TokenRange tokens;     ///< From its first attribute to its end, a body included.
    TokenRange specifiers; ///< Attributes, qualifiers and the type.
    std::string_view type; ///< Without namespaces and template arguments. A function's is that of its result.
    Index typeDeclaration = kNone;
    std::vector<std::int64_t> lengths; ///< Of an array, outermost first; 0 where it is no literal.
    std::string_view semantic;
    TokenRange initialiser;
    TokenRange parameters; ///< Of a function, inside the parentheses.
    TokenRange body;       ///< With its braces; empty for a prototype.
    TokenRange scope;      ///< Of a local or a parameter: where its name means it.
    std::vector<Index> children;
    bool hasTypeArguments = false;
    bool isBitField = false;
    bool isTemplate = false; ///< Or it lies in one.
    bool hasBases = false;
    bool hasInstance = false; ///< A buffer whose members are reached through a name.
    bool isUncertain = false; ///< It may not be compiled.
    bool hasGaps = false;     ///< Its body may declare more than its children.

    [[nodiscard]] bool isVariable() const { return kind >= Kind::Global; }
    [[nodiscard]] bool isDefinedFunction() const { return kind == Kind::Function && !body.empty(); }
};

struct Statement {
    enum class Kind : std::uint8_t { Block, Declaration, Expression, Return, Branch, Loop, Other };
    Kind kind = Kind::Other;
    TokenRange tokens;
    TokenRange expression; ///< The part that runs and is no statement of its own, such as a condition.
    Index parent = kNone;
    Index owner = kNone; ///< The function, or the global that it initialises.
};

/// A name in an expression.
struct Use {
    enum class Kind : std::uint8_t { Read, Assigned, Updated };
    Kind kind = Kind::Read;
    Index token = 0;
    Index declaration = kNone;
    Index statement = kNone;
    std::string_view member; ///< The first that is selected from it, if any.
    bool isIndexed = false;
};

/// Lines of one file, the last included.
struct LineRange {
    Index file = kNone;
    std::uint32_t first = 0;
    std::uint32_t last = 0;
    [[nodiscard]] bool holds(const Position& at) const {
        return at.file == file && first <= at.line && at.line <= last;
    }
};

/// Its positions index `unit.files`.
class SyntaxTree {
public:
    explicit SyntaxTree(TranslationUnit source);
    SyntaxTree(const SyntaxTree&) = delete;
    SyntaxTree& operator=(const SyntaxTree&) = delete;

    TranslationUnit unit;
    Preprocessed text;
    std::vector<Declaration> declarations; ///< Each after its parent.
    std::vector<Statement> statements;     ///< Each after its parent.
    std::vector<Use> uses;                 ///< Only those whose declaration is known.
    std::vector<TokenRange> skipped;       ///< What could not be parsed.

    [[nodiscard]] std::span<const Token> tokensOf(TokenRange range) const {
        return std::span(text.tokens).subspan(range.begin, std::max(range.end - range.begin, 0));
    }
    [[nodiscard]] const Position& positionOf(const Declaration& declaration) const {
        return text.tokens[declaration.nameToken].at;
    }
    /// Those in the file of its first token.
    [[nodiscard]] LineRange linesOf(TokenRange range) const;
    /// From its first attribute to its brace, or else to its end.
    [[nodiscard]] LineRange headingOf(const Declaration& declaration) const;
    [[nodiscard]] bool mentions(TokenRange range, std::string_view word) const;
    /// From the start of the first statement or heading that touches the line to the end of the last.
    [[nodiscard]] TokenRange statementsAround(const Position& at) const;
    /// "Near::reach"
    [[nodiscard]] std::string qualifiedName(const Declaration& declaration) const;
    /// In ascending order.
    [[nodiscard]] std::span<const Index> named(std::string_view name) const;
    [[nodiscard]] std::span<const Index> usesOf(const Declaration& declaration) const {
        return usesOf_[&declaration - declarations.data()];
    }
    /// The function whose heading or body has this line, or null.
    [[nodiscard]] const Declaration* functionAt(const Position& at) const;
    /// The definition of `name`, which may be qualified, whose heading has this line, or null.
    [[nodiscard]] const Declaration* definition(std::string_view name, const Position& at) const;
    [[nodiscard]] bool isUncertain(const Position& at) const { return uncertainLines_.contains({at.file, at.line}); }
    [[nodiscard]] bool hasMacro(const Position& at) const { return macroLines_.contains({at.file, at.line}); }
    /// Whether any token is compiled, or may be, on this line.
    [[nodiscard]] bool hasTokens(const Position& at) const;
    /// In order.
    [[nodiscard]] std::vector<Position> uncertainLines() const;

private:
    using Line = std::pair<Index, std::uint32_t>;

    void index();

    std::unordered_map<std::string_view, std::vector<Index>> named_;
    std::vector<std::vector<Index>> usesOf_;
    std::multimap<Line, Index> functionsByLastLine_;
    std::vector<Line> linesWithTokens_; // Sorted.
    std::set<Line> uncertainLines_;
    std::set<Line> macroLines_;
};

/// One file alone, as it is written: each token's text lies in that of the file.
std::unique_ptr<const SyntaxTree> parseVerbatim(std::string text);

// The steps that make a tree.
void parseDeclarations(SyntaxTree& tree);
void resolveNames(SyntaxTree& tree);

} // namespace passlens
