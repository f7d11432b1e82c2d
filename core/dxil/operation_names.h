// The names that the DXIL specification gives to dx.op's first argument.
#pragma once

#include "core/model/basics.h"

namespace passlens::dxil {

/// Empty for a number that has none.
std::string_view operationName(std::uint64_t number);

} // namespace passlens::dxil
