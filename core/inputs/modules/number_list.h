// A module as a C array or a bare list of numbers, as from `glslang -x`, `glslang --vn`, `dxc -Fh` or `xxd -i`.
#pragma once

#include "core/model/basics.h"

#include <optional>

namespace passlens {

/// The bytes of the SPIR-V or the DXIL container, or nothing if the text is no such list. Throws a `UserError` for a
/// list that starts like a module and is damaged, and for a file with several.
std::optional<std::string> moduleInNumberList(std::string_view text, const std::string& path);

} // namespace passlens
