// The digest in a container's header, without which Direct3D 12 refuses a shader. It says that a validator has passed
// the code, and covers the debug info too.
#pragma once

#include <string>
#include <string_view>

namespace passlens::dxil {

bool isSigned(std::string_view container);
/// Only for a container whose code and interface are those of a signed one.
void sign(std::string& container);

} // namespace passlens::dxil
