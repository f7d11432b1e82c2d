// Small DXIL shaders with debug info, written in a shorthand.
#pragma once

#include <string>
#include <string_view>

namespace passlens::test {

/// A compute shader whose `main` has this body, after %x and %y, which are components of the thread's id. It declares
/// the unsigned variables a, b and c, and the buffer t.
///
/// "3: " before an instruction gives its line. "3: a = i32 %v" is a record, and "3: keep %v" stores a word to a buffer.
std::string dxilShader(std::string_view body, std::string_view declarations = {});

} // namespace passlens::test
