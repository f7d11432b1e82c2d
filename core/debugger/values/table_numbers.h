// The numbers in a table's cells. RenderDoc writes hexadecimal and binary with no prefix, padded to the type's width.
#pragma once

#include "core/exec/numbers.h"

#include <optional>
#include <span>

namespace passlens::stepper {

/// One scalar's text, and where in the buffer it goes.
struct TableCell {
    std::size_t line = 0;
    std::string_view text;
    std::uint64_t offset = 0;
};

enum class Radix : std::uint8_t { Decimal, Hexadecimal, Binary, DecimalOrHexadecimal };

/// A member is shown in one way throughout, so all of its cells speak for each.
Radix radixOf(std::span<const TableCell> cells, Numeric type);
/// Why the text is not certainly one number of this type. Empty if it is.
std::string whyUnreadable(std::string_view text, Numeric type, Radix radix);
/// Of text that is readable.
std::uint64_t bitsOf(std::string_view text, Numeric type, Radix radix);

} // namespace passlens::stepper
