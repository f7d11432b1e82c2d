// The scalars, vectors and matrices that the three languages have names for.
#pragma once

#include "core/model/types.h"

namespace passlens {

struct BuiltInType {
    Type::Encoding encoding = Type::Encoding::Unknown;
    bool is64Bit = false;
    /// In the order of indexing: none for a scalar, one for a vector, rows first in HLSL and columns first in GLSL.
    std::vector<std::int64_t> lengths;
};

/// For such as "float3x4", "uvec2" or "dmat4".
std::optional<BuiltInType> builtInType(std::string_view name);

} // namespace passlens
