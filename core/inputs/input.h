// A file that the user has named, and what it is.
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
        SavedTrace,
    };
    Kind kind = Kind::Source;
    std::string content; ///< Decoded, unless it is binary.
    std::string path;
};

} // namespace passlens
