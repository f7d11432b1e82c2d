// A compiler's command line, as engines log it and as modules embed it.
#pragma once

#include "core/model/request.h"
#include "core/source/command_line.h"

namespace passlens {

inline constexpr std::string_view kSlang = "Slang";

/// They are in slangc's spelling for Slang, and in DXC's for the others.
struct CompilerArguments {
    enum class Origin : std::uint8_t {
        User,
        Module, ///< Joined without quotes, and not to be trusted with files.
    };

    std::string source;
    std::string entry;
    std::string profile;
    std::string targetEnvironment;
    std::vector<std::string> includeFolders;
    std::vector<std::string> defines; ///< One for each macro.
    std::vector<std::string> other;   ///< Safe to pass on, in their order.
    std::vector<std::string>
        dropped; ///< Those that write files, load libraries or ask for something other than a compile.
    std::vector<std::string> responseFiles;
    bool asksForSpirv = false;
    std::string compiler; ///< The front end that they are for, if that is settled.

    /// Adds to what is there. A leading program name is skipped, never run. Throws a `UserError`.
    void parse(const std::vector<std::string>& words, Origin origin);
    /// "NAME" or "NAME=VALUE", in place of any earlier definition of that name.
    void define(const std::string& definition);
    void undefine(std::string_view name);
    /// A compiler would take a leading dash or @ for an option or a response file.
    [[nodiscard]] std::string sourceAsWord() const {
        return source.starts_with('-') || source.starts_with('@') ? "./" + source : source;
    }
    [[nodiscard]] bool has(std::string_view prefix) const;
};

/// Adds a word to the compiler's arguments. If it completes a define of a macro that `defines` has, it is the later
/// definition, so it is added there too.
void addCompilerArgument(Request& request, const std::string& word);

} // namespace passlens
