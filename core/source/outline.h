// Where the functions, macros and statements of a C-like shader source lie.
//
// This is a scan, not a parser: it runs no preprocessor. Callers treat whatever it does not recognise as unknown.
#pragma once

#include "core/model/basics.h"

#include <set>

namespace passlens {

struct SourceFunction {
    std::string name;
    std::string attributes; ///< Everything before the name, the return type included.
    std::string parameters;
    std::string trailer; ///< Between the parameters and the body: the return semantic.
    std::uint32_t firstLine = 0;
    std::uint32_t braceLine = 0;
    std::uint32_t lastLine = 0;
};

class SourceOutline {
public:
    explicit SourceOutline(std::string text);
    SourceOutline(const SourceOutline&) = delete;
    SourceOutline& operator=(const SourceOutline&) = delete;

    [[nodiscard]] const std::string& text() const { return text_; }
    /// The text with comments, string contents and directives blanked out.
    [[nodiscard]] const std::string& code() const { return code_; }
    [[nodiscard]] std::uint32_t lineCount() const { return static_cast<std::uint32_t>(lines_.size()); }
    /// Empty past the end.
    [[nodiscard]] std::string_view line(std::uint32_t number) const;
    [[nodiscard]] std::string_view codeLine(std::uint32_t number) const;
    /// The code from the start of the first statement that touches the line to the end of the last.
    [[nodiscard]] std::string_view statementsAround(std::uint32_t number) const;
    [[nodiscard]] bool isDirective(std::uint32_t number) const { return directiveLines_.contains(number); }
    [[nodiscard]] bool definesMacro(std::string_view name) const { return macros_.contains(name); }

    [[nodiscard]] const std::vector<SourceFunction>& functions() const { return functions_; }
    /// The definition of `name` whose heading includes `line`, or null. The name may be qualified.
    [[nodiscard]] const SourceFunction* definition(std::string_view name, std::uint32_t line) const;
    [[nodiscard]] const SourceFunction* functionAt(std::uint32_t line) const;
    /// Whether some function has a parameter, or what looks like a local.
    [[nodiscard]] bool declaresLocals() const;

private:
    void blankComments();
    void blankDirectives();
    void findFunctions();
    [[nodiscard]] std::size_t offsetOf(std::uint32_t number) const;
    [[nodiscard]] std::uint32_t lineAt(std::size_t offset) const;

    std::string text_;
    std::string code_;
    std::vector<std::string_view> lines_;
    std::set<std::uint32_t> directiveLines_;
    std::set<std::string, std::less<>> macros_;
    std::vector<SourceFunction> functions_;
};

std::vector<std::string_view> identifiersIn(std::string_view code);
bool mentions(std::string_view code, std::string_view identifier);
/// "add" for "stats::Mean.add", "twice" for "twice<float>".
std::string_view unqualified(std::string_view name);

} // namespace passlens
