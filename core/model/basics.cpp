#include "core/model/basics.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <filesystem>

namespace passlens {

Hash hashOfText(std::string_view text) {
    static_assert(std::endian::native == std::endian::little);
    Hash hash = text.size();
    for (std::size_t at = 0; at < text.size(); at += sizeof(Hash)) {
        Hash word = 0;
        std::memcpy(&word, text.data() + at, std::min(sizeof word, text.size() - at));
        hash = mix(hash, word);
    }
    return hash;
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
    std::string text;
    for (const std::string& part : parts) {
        if (&part != parts.data())
            text += separator;
        text += part;
    }
    return text;
}

std::string counted(std::int64_t number, std::string_view singular, std::string_view plural) {
    if (number == 1)
        return concat("1 ", singular);
    return plural.empty() ? concat(number, ' ', singular, 's') : concat(number, ' ', plural);
}

std::string_view trimmed(std::string_view text) {
    constexpr std::string_view kSpace = " \t\r\n";
    const std::size_t first = text.find_first_not_of(kSpace);
    return first == std::string_view::npos ? std::string_view{}
                                           : text.substr(first, text.find_last_not_of(kSpace) - first + 1);
}

std::string_view fileName(std::string_view path) {
    return path.substr(path.find_last_of("/\\") + 1);
}

std::string normalPath(std::string_view path) {
    std::string slashed(path);
    std::ranges::replace(slashed, '\\', '/');
    return std::filesystem::path(slashed).lexically_normal().generic_string();
}

} // namespace passlens
