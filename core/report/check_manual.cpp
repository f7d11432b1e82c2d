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
    const std::string_view plain = manual.plainText;
    const auto paragraph = [](std::string_view text, std::string_view heading) {
        const std::size_t at = text.find(heading);
        std::string words(at == std::string_view::npos ? "" : text.substr(0, text.find("\n\n", at)).substr(at));
        std::ranges::replace(words.erase(0, heading.size()), '\n', ' ');
        return words;
    };
    manual.description = trimmed(concat(plain.substr(0, plain.find(" Severity")), ' ', paragraph(plain, "\nReports. "),
                                        ' ', paragraph(plain, "\nEffect. ")));
    std::ranges::replace(manual.description, '\n', ' ');
    manual.remedy = paragraph(manual.markdown, "\n**What to do.** ");
    return manual;
}

} // namespace passlens
