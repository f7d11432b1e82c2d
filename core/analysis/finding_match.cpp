#include "core/analysis/finding_match.h"

#include <map>
#include <regex>

namespace passlens {
namespace {

constexpr std::size_t kLongestGist = 1000;

/// The message without its numbers and its pass.
std::string gistOf(const Finding& finding) {
    std::string gist = finding.message;
    if (const std::size_t pass = gist.find(finding.pass); pass != std::string::npos && finding.stageIndex != 0)
        gist.erase(pass, finding.pass.size());
    // "1 byte" and "0 bytes" differ only in a number.
    static const std::regex kPlural(R"((\d \w+?)s\b)");
    gist = std::regex_replace(gist.substr(0, kLongestGist), kPlural, "$1");
    std::erase_if(gist, [](unsigned char character) { return std::isdigit(character) != 0; });
    return gist;
}

} // namespace

std::string fingerprintOf(const Finding& finding) {
    const bool hasSubject = !finding.variable.empty() || !finding.function.empty();
    return concat(finding.check, '/', nameOf(finding.severity), '/', fileName(finding.file), '/', finding.function, '/',
                  hasSubject ? finding.variable : gistOf(finding));
}

std::vector<Index> matchFindings(const std::vector<Finding>& earlier, const std::vector<Finding>& later) {
    std::vector<Index> matches(later.size(), kNone);
    std::vector<bool> isTaken(earlier.size());
    // The closest pairs go first, so that of several alike it is the new one that is left over.
    for (const int closeness : {2, 1, 0}) {
        const auto keyOf = [closeness](const Finding& finding) {
            return concat(fingerprintOf(finding), closeness > 0 ? gistOf(finding) : "",
                          closeness > 1 ? concat(finding.line, finding.inlinedAt) : "");
        };
        std::multimap<std::string, Index> open;
        for (Index index = 0; index < count(earlier); ++index)
            if (!isTaken[index])
                open.emplace(keyOf(earlier[index]), index);
        for (Index index = 0; index < count(later); ++index) {
            const std::string key = keyOf(later[index]);
            if (const auto found = open.lower_bound(key);
                matches[index] == kNone && found != open.end() && found->first == key) {
                isTaken[matches[index] = found->second] = true;
                open.erase(found);
            }
        }
    }
    return matches;
}

} // namespace passlens
