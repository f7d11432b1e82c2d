// What the reducer works on.
#pragma once

#include "core/model/request.h"

namespace passlens::repro {

/// One file, and how to compile it.
struct Case {
    Request request; ///< Its input is the file's name.
    std::string text;

    [[nodiscard]] bool isSource() const { return request.input.starts_with("shader."); }
    [[nodiscard]] bool isSpirv() const { return request.input.ends_with(".spvasm"); }
};

/// The part of a compiler's argument that is not the name of an option.
inline std::string_view valueOf(std::string_view argument) {
    return argument.starts_with('-') ? argument.substr(std::min(argument.find('='), argument.size())) : argument;
}

} // namespace passlens::repro
