// The names that the DXIL specification gives to dx.op's first argument.
#pragma once

#include "core/model/basics.h"

namespace llvm {
class Value;
}

namespace passlens::dxil {

/// Empty for a number that has none.
std::string_view operationName(std::uint64_t number);

/// "Sample" for a call of dx.op; otherwise empty.
std::string_view operationOf(const llvm::Value* value);

} // namespace passlens::dxil
