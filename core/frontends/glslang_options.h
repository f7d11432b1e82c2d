// The options with which glslang's own program does what the built-in one does.
#pragma once

#include "core/source/entry_point.h"

namespace passlens {

/// `other` is in DXC's spelling. The source, its include folders and the output are left out.
std::vector<std::string> glslangOptions(const EntryPoint& entry, const std::vector<std::string>& other,
                                        const std::vector<std::string>& defines, std::uint32_t spirvMinor);

} // namespace passlens
