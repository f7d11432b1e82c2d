#include "core/source/command_line.h"

#include <algorithm>

namespace passlens {

std::vector<std::string> splitCommandLine(std::string_view text) {
    std::vector<std::string> words;
    bool inWord = false;
    char quote = 0;
    const auto add = [&](std::string_view part) {
        if (!std::exchange(inWord, true))
            words.emplace_back();
        words.back() += part;
    };
    for (std::size_t at = 0; at < text.size(); ++at) {
        const char character = text[at];
        const std::string_view rest = text.substr(at + 1);
        // In "C:\dir\" the backslash ends the path; elsewhere it escapes the quote.
        const bool endsQuotedPath = quote == '"' && (rest.size() == 1 || rest.starts_with("\" "));
        if (character == '\\' && rest.starts_with('"') && !endsQuotedPath) {
            add(text.substr(++at, 1));
        } else if (quote != 0 ? character == quote : character == '"' || (character == '\'' && !inWord)) {
            quote = quote != 0 ? '\0' : character;
            add("");
        } else if (quote == 0 && character == '#' && (at == 0 || text[at - 1] == '\n')) {
            at = std::min(text.find('\n', at), text.size());
        } else if (quote == 0 &&
                   (contains(" \t\r\n", text.substr(at, 1)) || (!inWord && contains("\\^`", text.substr(at, 1)) &&
                                                                (rest.starts_with('\n') || rest.starts_with('\r'))))) {
            inWord = false;
        } else {
            add(text.substr(at, 1));
        }
    }
    return words;
}

std::string joinCommandLine(const std::vector<std::string>& words) {
    std::vector<std::string> quoted;
    for (const std::string& word : words) {
        const char quote = contains(word, "\"") ? '\'' : '"';
        quoted.push_back(word.empty() || word.find_first_of(" \t\"") != std::string::npos ? concat(quote, word, quote)
                                                                                          : word);
    }
    return join(quoted, " ");
}

} // namespace passlens
