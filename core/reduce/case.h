// What the reducer works on.
#pragma once

#include "core/frontends/source_mirror.h"

namespace passlens::repro {

/// One text, and how to compile it.
struct Case {
    Request request; ///< Its input is the file's name.
    std::string text;
    bool isPacked = false;
    std::string values; ///< One "NAME=VALUE" or name of a texture to a line: those of the input's that it is run with.

    /// Names and texts: the input's, and those of any includes that the text holds after it.
    [[nodiscard]] std::vector<std::pair<std::string, std::string>> files() const;
    [[nodiscard]] bool isSource() const { return request.input.starts_with("shader."); }
    [[nodiscard]] bool isSpirv() const { return request.input.ends_with(".spvasm"); }
};

/// The part of a compiler's argument that is not the name of an option.
inline std::string_view valueOf(std::string_view argument) {
    return argument.starts_with('-') ? argument.substr(std::min(argument.find('='), argument.size())) : argument;
}

} // namespace passlens::repro
