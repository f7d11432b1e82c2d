// Looking a word up among a language's or a format's own.
#pragma once

#include "core/model/basics.h"

namespace passlens {

/// `words` has a space on either side of each: " if else ".
inline bool isAmong(std::string_view word, std::string_view words) {
    for (std::size_t at = words.find(word, 1); !word.empty() && at != std::string_view::npos;
         at = words.find(word, at + 1))
        if (words[at - 1] == ' ' && words.substr(at + word.size()).starts_with(' '))
            return true;
    return false;
}

/// Only ASCII letters change, since keywords have no others.
inline std::string lowered(std::string_view text) {
    std::string result(text);
    for (char& letter : result)
        if (letter >= 'A' && letter <= 'Z')
            letter = static_cast<char>(letter - 'A' + 'a');
    return result;
}

} // namespace passlens
