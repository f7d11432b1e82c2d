// DXC command lines, as engines log them and as modules embed them.
#pragma once

#include "core/model/request.h"
#include "core/source/command_line.h"

namespace passlens {

struct DxcArguments {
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

    /// Adds to what is there. A leading program name is skipped, never run. Throws a `UserError`.
    void parse(const std::vector<std::string>& words, Origin origin);
    /// "NAME" or "NAME=VALUE", in place of any earlier definition of that name.
    void define(const std::string& definition);
    void undefine(std::string_view name);
    [[nodiscard]] bool has(std::string_view prefix) const;
};

/// Adds a word to the compiler's arguments. If it completes a define of a macro that `defines` has, it is the later
/// definition, so it is added there too.
void addCompilerArgument(Request& request, const std::string& word);

} // namespace passlens
