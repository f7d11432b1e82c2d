#include "core/debugger/values/table_numbers.h"

#include "core/exec/inputs.h"

#include <algorithm>
#include <charconv>

namespace passlens::stepper {
namespace {

constexpr std::string_view kHexadecimalDigits = "0123456789ABCDEFabcdef";

bool consistsOf(std::string_view text, std::string_view characters) {
    return text.find_first_not_of(characters) == std::string_view::npos;
}

bool hasLeadingZero(std::string_view text) {
    return text.size() > 1 && text.front() == '0' && consistsOf(text, kHexadecimalDigits);
}

} // namespace

Radix radixOf(std::span<const TableCell> cells, Numeric type) {
    const auto allHave = [&](std::size_t digits, std::string_view characters) {
        return std::ranges::all_of(cells, [&](const TableCell& cell) {
            return cell.text.size() == digits && consistsOf(cell.text, characters);
        });
    };
    const std::size_t bytes = type.bytes();
    if (allHave(8 * bytes, "01"))
        return Radix::Binary;
    if (!allHave(2 * bytes, kHexadecimalDigits))
        return Radix::Decimal;
    const auto isNoDecimal = [&](const TableCell& cell) {
        return hasLeadingZero(cell.text) ||
               !consistsOf(cell.text, type.kind == Numeric::Kind::Float ? "0123456789Ee" : "0123456789");
    };
    if (std::ranges::any_of(cells, isNoDecimal))
        return Radix::Hexadecimal;
    // RenderDoc shows signed integers in decimal alone.
    return type.kind == Numeric::Kind::Signed ? Radix::Decimal : Radix::DecimalOrHexadecimal;
}

std::string whyUnreadable(std::string_view text, Numeric type, Radix radix) {
    if (radix == Radix::Hexadecimal || radix == Radix::Binary)
        return {};
    if (radix == Radix::DecimalOrHexadecimal || hasLeadingZero(text))
        return "may be decimal or hexadecimal; put + or 0x ahead of it, or export the buffer as bytes";
    if (contains(text, ","))
        return "has a comma; write a decimal point, and nothing between thousands";
    // Either the table shows these bits as a float, or a spreadsheet has rounded them.
    const bool isReal =
        contains(text, ".") || (consistsOf(text, "0123456789+-Ee") && !consistsOf(text, "0123456789+-"));
    if (type.kind != Numeric::Kind::Float && isReal && parseNumber(text, kFloat))
        return "is written as a float, and the shader has an integer there";
    return whyUnfit(text, type);
}

std::uint64_t bitsOf(std::string_view text, Numeric type, Radix radix) {
    if (radix == Radix::Decimal)
        return parseNumber(text, type).value_or(Number{}).bits;
    std::uint64_t bits = 0;
    std::from_chars(text.data(), text.data() + text.size(), bits, radix == Radix::Binary ? 2 : 16);
    return bits;
}

} // namespace passlens::stepper
