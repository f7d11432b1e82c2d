#include "core/model/printable.h"

#include <algorithm>
#include <bit>

namespace passlens {
namespace {

/// The bytes of the character at the front, or 0 if it is a control character or not UTF-8.
std::size_t printableLength(std::string_view text) {
    const auto lead = static_cast<unsigned char>(text.front());
    if (lead < 0x80U)
        return (lead >= ' ' && lead != 0x7f) || lead == '\n' || lead == '\t' ? 1 : 0;
    const auto length = static_cast<std::size_t>(std::countl_one(lead));
    if (lead < 0xC2U || lead > 0xF4U || text.size() < length ||
        !std::ranges::all_of(text.substr(1, length - 1), [](unsigned char byte) { return (byte & 0xC0U) == 0x80U; }))
        return 0;
    // U+0080 to U+009F are controls too, and U+009B starts an escape sequence.
    return lead == 0xC2U && static_cast<unsigned char>(text[1]) < 0xA0U ? 0 : length;
}

} // namespace

std::string printable(std::string_view text) {
    std::string safe(text);
    for (std::size_t at = 0; at < safe.size();) {
        const std::size_t length = printableLength(text.substr(at));
        if (length == 0)
            safe[at] = '?';
        at += std::max<std::size_t>(length, 1);
    }
    return safe;
}

std::string onOneLine(std::string_view text) {
    std::string line;
    for (const char character : text)
        line += character == '\n' ? std::string_view("\\n") : std::string_view(&character, 1);
    return line;
}

} // namespace passlens
