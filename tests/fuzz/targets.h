// One entry for each parser of ours, shared by libFuzzer and by the tests that replay what it has found.
#pragma once

#include "core/model/basics.h"

#include <span>

namespace passlens::fuzz {

struct Target {
    std::string_view name;
    void (*parse)(std::string_view bytes);
    std::vector<std::string_view> seeds; ///< Endings of the files in tests/data and resources/examples that suit it.

    /// Returns false if the bytes are refused. Anything else that it throws is a fault.
    [[nodiscard]] bool accepts(std::string_view bytes) const;
    [[nodiscard]] std::vector<std::string> seedFiles() const;
};

std::span<const Target> allTargets();
/// Changes an operand of a SPIR-V binary, or moves or drops an instruction. Most changes to its bytes would not parse.
std::string damagedSpirv(std::string_view bytes, unsigned seed);

} // namespace passlens::fuzz
