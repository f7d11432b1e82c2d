// Takes the user's words out of a case.
#pragma once

#include "core/reduce/case.h"
#include "core/reduce/cuts.h"

#include <map>
#include <set>
#include <span>

namespace passlens::repro {

using WordSet = std::set<std::string, std::less<>>;

enum class TrialResult : std::uint8_t {
    Keeps,
    Loses,
    Rejected, ///< It does not compile, or compiles to other code.
};

class Anonymizer {
public:
    using Trial = std::function<TrialResult(const Case&)>;

    /// No new name is one of `taken`.
    explicit Anonymizer(WordSet taken = {}) : taken_(std::move(taken)) {}

    /// For preprocessed source. The last case that `trial` kept is the result; false if it kept none.
    bool renameSource(Case current, const Trial& trial);
    /// Every name and every word of every string, source text included, but for what the format needs.
    std::string renamedModule(const std::string& text, bool isSpirv);

    /// With each new name in it put back as it was.
    [[nodiscard]] std::string originalOf(std::string_view name) const;
    /// Those that the compiler rejected a new name for, and so has shown to be its own.
    [[nodiscard]] const WordSet& compilersWords() const { return compilersWords_; }

private:
    /// Which uses of a word a renaming leaves alone.
    struct Sparing {
        bool members = false;
        bool calls = false;
    };

    const std::string& newNameFor(std::string_view word, bool keepsLength = false);
    Case withNewEntryAndFileNames(Case original);
    [[nodiscard]] std::vector<std::string_view> renamable(std::string_view source, Sparing sparing) const;
    Case renamed(Case original, const WordSet& words, Sparing sparing);
    void renameAll(Case& current, std::span<const std::string> words, Sparing sparing, const Trial& trial);
    std::string renamedWords(std::string_view text, const std::function<bool(std::string_view)>& stays);
    std::string renamedText(std::string_view source);

    WordSet taken_;
    WordSet compilersWords_;
    WordSet semantics_;
    std::map<std::string, std::string, std::less<>> newNames_;
    std::map<std::string, std::string, std::less<>> oldNames_;
    int next_ = 0;
};

/// Preprocessed source without its `#line` directives.
std::string withoutLineDirectives(const std::string& source);

} // namespace passlens::repro
