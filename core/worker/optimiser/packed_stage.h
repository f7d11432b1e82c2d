// A stage's words in the place of its text, in the --print-all stream of the built-in optimiser.
#pragma once

#include "core/formats/spirv/module.h"

namespace passlens {

/// Stands for a module that is as the one before, apart from the ids of its markers.
inline constexpr std::string_view kUnchangedStage = "OpUnchanged\n";

class StagePacker {
public:
    /// Nothing for a module that the disassembler would refuse.
    std::optional<std::string> pack(const spirv::Words& words);

private:
    spirv::Words last_;
};

/// Nothing if `text` is assembly.
std::optional<spirv::Words> unpackStage(std::string_view text);

} // namespace passlens
