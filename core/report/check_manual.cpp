#include "core/report/check_manual.h"

#include <algorithm>
#include <map>
#include <regex>

namespace passlens {

CheckManual manualOf(std::string_view check) {
    static const std::map<std::string_view, std::string_view> kPages{
#include "check_pages.inc"
    };
    static const std::regex kLink(R"(\[([^\]]*)\]\([^)]*\))");
    static const std::regex kEmphasis(R"(\*\*|`)");
    std::string_view page = kPages.at(check);
    // Its title and its links mean nothing outside the manual.
    page = page.substr(0, page.rfind("[All checks]")).substr(page.find('\n'));
    CheckManual manual;
    manual.markdown = std::regex_replace(std::string(trimmed(page)), kLink, "$1");
    manual.plainText = std::regex_replace(manual.markdown, kEmphasis, "");
    const std::string_view text = manual.plainText;
    std::vector<std::string> parts{std::string(text.substr(0, text.find(" Severity")))};
    for (const std::string_view heading : {"\nReports. ", "\nEffect. "})
        if (const std::size_t at = text.find(heading); at != std::string_view::npos)
            parts.emplace_back(text.substr(0, text.find("\n\n", at)).substr(at + heading.size()));
    manual.description = join(parts, " ");
    std::ranges::replace(manual.description, '\n', ' ');
    return manual;
}

} // namespace passlens
