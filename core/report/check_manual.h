// The manual's page on each check, which the build copies in from docs/checks.
#pragma once

#include "core/model/basics.h"

namespace passlens {

struct CheckManual {
    std::string description; ///< What it reports, and what that does to a debugger.
    std::string remedy;      ///< In Markdown.
    std::string plainText;
    std::string markdown;
};

CheckManual manualOf(std::string_view check);

} // namespace passlens
