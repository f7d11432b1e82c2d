// Tells inputs apart by their content.
#pragma once

#include "core/inputs/input.h"

namespace passlens {

/// Throws a `UserError` that says what the file is instead.
Input loadInput(const std::string& path);

} // namespace passlens
