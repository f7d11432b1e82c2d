// Seeded GLSL compute shaders with branches, loops, calls, structs and arrays, for property tests.
#pragma once

#include <cstdint>
#include <set>
#include <string>

namespace passlens::test {

struct GeneratedShader {
    std::string text;
    /// The lines that add to the buffer `data`. No optimiser can remove or reorder them.
    std::set<std::uint32_t> probes;
};

GeneratedShader generateShader(std::uint32_t seed);

} // namespace passlens::test
