// Tells inputs apart by their content.
#pragma once

#include "core/model/basics.h"

namespace passlens {

struct Input {
    enum class Kind : std::uint8_t {
        Source,
        SpirvBinary,
        SpirvAssembly,
        PrintAllLog,
        CommandLine,
        Container,
        Ir,
        Folder,
        SavedTrace

    };
    Kind kind = Kind::Source;
    std::string content; ///< Decoded, unless it is binary.
};

/// Throws a `UserError` that says what the file is instead.
Input loadInput(const std::string& path);

} // namespace passlens
