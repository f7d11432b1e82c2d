#include "core/reduce/case.h"

#include "core/source/lines.h"

#include <regex>

namespace passlens::repro {

std::vector<std::pair<std::string, std::string>> Case::files() const {
    if (!isPacked)
        return {{request.input, text}};
    // A comment of the user's may look like a mark, and must not name a file.
    static const std::regex kName(R"(include\d{1,5}\.h)");
    std::vector<std::pair<std::string, std::string>> all{{request.input, ""}};
    for (const std::string_view line : splitLines(trimmed(text))) {
        if (const std::string name(line.starts_with(kFileMark) ? line.substr(kFileMark.size(), 100) : "");
            std::regex_match(name, kName))
            all.emplace_back(name, "");
        else
            all.back().second += concat(line, '\n');
    }
    // A cut may have taken the last line that included one.
    std::erase_if(all, [this](const auto& file) {
        return file.first != request.input && !contains(text, concat('"', file.first, '"'));
    });
    return all;
}

} // namespace passlens::repro
