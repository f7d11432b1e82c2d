// Takes the user's words out of a case.
#pragma once

#include "core/repro/cuts.h"

#include <map>
#include <set>

namespace passlens::repro {

class Anonymizer {
public:
    /// No new name is a word of `original`.
    explicit Anonymizer(std::string_view original);

    /// Without comments, and with its strings empty.
    [[nodiscard]] static std::string withoutProse(const std::string& source);
    /// Renames each identifier that can be. Only the compiler knows which are the language's, so `judge` asks it.
    void renameInSource(std::string& source, const Judge& judge);
    /// Every name and every word of every string, source text included, but for what the format needs.
    std::string renamedModule(const std::string& text, bool isSpirv);

private:
    const std::string& newNameFor(std::string_view word);
    std::string renamedString(std::string_view quoted);

    std::set<std::string, std::less<>> taken_;
    std::map<std::string, std::string, std::less<>> names_;
    std::set<std::string, std::less<>> given_;
    int next_ = 0;
};

/// Keywords and built-in types, which need no trial.
bool isLanguageWord(std::string_view word);

} // namespace passlens::repro
