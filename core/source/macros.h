// The macros of a translation unit: their expansion, and the conditions that ask about them.
#pragma once

#include "core/source/lexer.h"

#include <deque>
#include <span>
#include <unordered_map>

namespace passlens {

/// A limit of size or nesting has been reached.
struct SourceTooLarge : std::exception {};

class Macros {
public:
    /// Pasted tokens keep their text in `pasted`.
    explicit Macros(std::deque<std::string>& pasted) : pasted_(pasted) {}

    /// Whether a name that nothing here defines is known to be no macro. The compiler's own never are.
    bool knowsAll = false;

    /// A `#define` or an `#undef`, which must outlive this.
    void apply(const Directive& directive, bool isUncertain);
    /// Empty if that is not known.
    [[nodiscard]] std::optional<bool> isDefined(std::string_view name) const;
    /// Whether the source says anything of this name.
    [[nodiscard]] bool has(std::string_view name) const { return macros_.contains(name); }
    // These throw `SourceTooLarge`.
    void expand(std::span<const Token> tokens, std::vector<Token>& out, int depth = 0);
    std::optional<bool> evaluate(std::span<const Token> condition);

private:
    struct Macro {
        std::vector<std::string_view> parameters;
        std::span<const Token> body;
        bool isDefined = false;
        bool isFunctionLike = false;
        bool isUncertain = false;
        bool isBeingExpanded = false;
    };
    using Arguments = std::vector<std::vector<Token>>;
    /// The tokens to come, the next one last. Each macro ends with an entry that has no token.
    using Pending = std::vector<std::pair<Token, Macro*>>;

    static std::optional<Arguments> takeArguments(const Macro& macro, Pending& pending);
    std::vector<Token> substitute(const Macro& macro, const Token& name, const Arguments& arguments, int depth);

    std::unordered_map<std::string_view, Macro> macros_;
    std::deque<std::string>& pasted_;
    std::size_t work_ = 0;
};

} // namespace passlens
