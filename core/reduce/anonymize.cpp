// Source is renamed after preprocessing, so each name is one token that is spelt out wherever it is used. No list has
// all of a compiler's built-in names, so the compiler is asked: every word gets a new name, and when that fails the
// words are halved until those that it misses are found. A name of the user's can always be changed, so these are the
// language's.
//
// A module has no such words outside the format's own names, so it is renamed in one go.
#include "core/reduce/anonymize.h"

#include "core/reduce/module_names.h"
#include "core/reduce/vocabulary.h"
#include "core/source/lines.h"

#include <algorithm>

namespace passlens::repro {
namespace {

std::size_t offsetIn(std::string_view text, std::string_view part) {
    return static_cast<std::size_t>(part.data() - text.data());
}

/// What stands before the word on its line.
std::string_view leadOf(std::string_view text, std::string_view word) {
    const std::string_view before = text.substr(0, offsetIn(text, word));
    return trimmed(before.substr(before.rfind('\n') + 1));
}

bool isLineDirective(std::string_view line) {
    return trimmed(line).starts_with('#') && trimmed(trimmed(line).substr(1)).starts_with("line");
}

/// Whether the word is the language's where it stands, although a compiler might let another pass there.
bool isOwnInPlace(std::string_view text, std::string_view word) {
    if (isReservedWord(word) || isNumber(word))
        return true;
    if (isRegisterName(word)) {
        const std::string_view before = leadOf(text, word);
        const std::string_view call = before.substr(before.rfind(')') + 1);
        return contains(call, "register") || contains(call, "packoffset");
    }
    if (!isDirectiveName(word) && !isAttributeName(word) && !isSettingName(word))
        return false;
    const std::string_view lead = leadOf(text, word);
    if (lead.starts_with('#'))
        return lead == "#" ? isDirectiveName(word) : isSettingName(word);
    // In "a[loop]" the bracket follows a name.
    const std::string_view beforeBracket = trimmed(lead.substr(0, lead.size() - 1));
    return isAttributeName(word) && lead.ends_with('[') &&
           (beforeBracket.empty() || wordsIn(beforeBracket.substr(beforeBracket.size() - 1)).empty());
}

bool followsDot(std::string_view text, std::string_view word) {
    return trimmed(text.substr(0, offsetIn(text, word))).ends_with('.');
}

/// The words that stand where HLSL has a semantic, and perhaps some others.
WordSet semanticsIn(std::string_view source) {
    WordSet semantics;
    for (const std::string_view word : wordsIn(source)) {
        const std::string_view before = trimmed(source.substr(0, offsetIn(source, word)));
        const std::string_view after = trimmed(source.substr(offsetIn(source, word) + word.size()));
        if (before.ends_with(':') && !before.ends_with("::") && contains(";,){:=", after.substr(0, 1)) &&
            !isOwnInPlace(source, word) && !isSwizzle(word))
            semantics.emplace(word);
    }
    return semantics;
}

/// The size of the string or comment that `rest` starts with, or 0.
std::size_t sizeOfProse(std::string_view rest) {
    std::size_t size = 0;
    if (rest.starts_with("//")) {
        size = rest.find('\n');
    } else if (rest.starts_with("/*")) {
        size = std::min(rest.find("*/", 2), rest.size()) + 2;
    } else if (rest.starts_with('"')) {
        for (size = 1; size < rest.size() && rest[size] != '"' && rest[size] != '\n';)
            size += rest[size] == '\\' ? 2 : 1;
        size += size < rest.size() && rest[size] == '"' ? 1 : 0;
    }
    return std::min(size, rest.size());
}

/// Its strings, with their quotes, and its comments.
std::vector<std::string_view> proseIn(std::string_view source) {
    std::vector<std::string_view> found;
    for (std::size_t at = 0; at < source.size();) {
        const std::size_t size = sizeOfProse(source.substr(at));
        if (size > 0)
            found.push_back(source.substr(at, size));
        at += std::max<std::size_t>(size, 1);
    }
    return found;
}

std::vector<Cut> emptiedStrings(const std::string& source) {
    std::vector<Cut> cuts;
    for (const std::string_view prose : proseIn(source))
        if (prose != "\"\"" && !isLineDirective(leadOf(source, prose)))
            cuts.push_back({replacing(source, prose, prose.starts_with('"') ? "\"\"" : " ")});
    return cuts;
}

} // namespace

std::string withoutLineDirectives(const std::string& source) {
    std::string kept;
    for (const std::string_view line : splitLines(source))
        kept += isLineDirective(line) ? "" : concat(line, '\n');
    return kept;
}

const std::string& Anonymizer::newNameFor(std::string_view word, bool keepsLength) {
    std::string& name = newNames_[std::string(word)];
    while (name.empty() || (taken_.contains(name) && name != "main")) {
        // Digits at the end of a semantic are its index, and those of two matrices would overlap.
        name = concat('n', ++next_, semantics_.contains(word) ? "_" : "");
        name.resize(std::max(name.size(), keepsLength ? word.size() : 0), '_');
    }
    oldNames_[name] = word;
    return name;
}

std::string Anonymizer::originalOf(std::string_view name) const {
    const std::string text(name);
    Cut cut;
    for (const std::string_view word : wordsIn(text))
        if (const auto old = oldNames_.find(word); old != oldNames_.end())
            cut.push_back(replacing(text, word, old->second));
    return applied(text, std::move(cut));
}

Case Anonymizer::withNewEntryAndFileNames(Case original) {
    const std::string& text = original.text;
    Cut cut;
    for (const std::string_view prose : proseIn(text))
        if (isLineDirective(leadOf(text, prose)))
            cut.push_back(replacing(text, prose, concat('"', newNameFor(prose), '"')));
    if (std::string& entry = original.request.entry; !entry.empty() && entry != "main") {
        newNames_[entry] = "main";
        for (const std::string_view word : wordsIn(text))
            if (word == entry || word == "main")
                cut.push_back(replacing(text, word, newNameFor(word)));
        entry = "main";
    }
    original.text = applied(text, std::move(cut));
    return original;
}

std::vector<std::string_view> Anonymizer::renamable(std::string_view source, Sparing sparing) const {
    std::vector<std::string_view> words = wordsIn(source);
    std::erase_if(words, [&](std::string_view word) {
        return oldNames_.contains(word) || isOwnInPlace(source, word) ||
               (sparing.members && followsDot(source, word)) ||
               (sparing.calls && trimmed(source.substr(offsetIn(source, word) + word.size())).starts_with('('));
    });
    return words;
}

Case Anonymizer::renamed(Case original, const WordSet& words, Sparing sparing) {
    const auto rename = [&](std::string& text, const std::vector<std::string_view>& uses) {
        Cut cut;
        for (const std::string_view word : uses)
            if (words.contains(word))
                cut.push_back(replacing(text, word, newNameFor(word)));
        text = applied(text, std::move(cut));
    };
    rename(original.text, renamable(original.text, sparing));
    for (std::string& argument : original.request.compilerArguments) {
        std::vector<std::string_view> uses = renamable(valueOf(argument), {});
        std::erase_if(uses, isSettingName);
        rename(argument, uses);
    }
    return original;
}

void Anonymizer::renameAll(Case& current, std::span<const std::string> words, Sparing sparing, const Trial& trial) {
    Case candidate = renamed(current, {words.begin(), words.end()}, sparing);
    if (candidate.text == current.text && candidate.request == current.request)
        return;
    const TrialResult outcome = trial(candidate);
    if (outcome == TrialResult::Keeps) {
        current = std::move(candidate);
    } else if (words.size() > 1) {
        renameAll(current, words.first(words.size() / 2), sparing, trial);
        renameAll(current, words.subspan(words.size() / 2), sparing, trial);
    } else if (outcome == TrialResult::Rejected && !sparing.members && !sparing.calls &&
               !semantics_.contains(words.front())) {
        // Two spellings can be one semantic, so a compiler's complaint does not make either its own.
        compilersWords_.insert(words.front());
    }
}

bool Anonymizer::renameSource(Case current, const Trial& trial) {
    if (current.request.input.ends_with(".hlsl"))
        semantics_ = semanticsIn(current.text);
    current = withNewEntryAndFileNames(std::move(current));
    if (trial(current) != TrialResult::Keeps)
        return false;
    shrink(current.text, emptiedStrings, [&](const std::string& text) {
        return trial({current.request, text}) == TrialResult::Keeps ? Verdict::Keeps : Verdict::Loses;
    });
    // glslang lets any name pass for a component, so a swizzle is renamed only if a member is declared by its name.
    const auto swizzles = [&](Sparing sparing) {
        WordSet words;
        for (const std::string_view word : renamable(current.text, sparing))
            if (isSwizzle(word))
                words.emplace(word);
        return words;
    };
    const WordSet declared = swizzles({.members = true});
    renameAll(current, std::vector(declared.begin(), declared.end()), {.members = true}, trial);
    std::ranges::set_difference(swizzles({}), swizzles({.members = true}),
                                std::inserter(compilersWords_, compilersWords_.end()));

    std::vector<std::string> words;
    std::string all = current.text;
    for (const std::string& argument : current.request.compilerArguments)
        all += concat('\n', valueOf(argument));
    WordSet seen = compilersWords_;
    for (const std::string_view word : renamable(all, {}))
        if (seen.emplace(word).second)
            words.emplace_back(word);
    renameAll(current, words, {}, trial);

    // A name of the user's may be a component's, a method's or a built-in function's too.
    for (const Sparing sparing : {Sparing{true, false}, {false, true}, {true, true}}) {
        const std::vector<std::string_view> uses = renamable(current.text, {});
        const std::vector<std::string_view> unspared = renamable(current.text, sparing);
        words.clear();
        for (const std::string& word : compilersWords_)
            if (const auto number = std::ranges::count(unspared, word);
                number > 0 && number < std::ranges::count(uses, word))
                words.push_back(word);
        renameAll(current, words, sparing, trial);
    }
    return true;
}

/// Words keep their length where they can, so that columns still fit the text.
std::string Anonymizer::renamedWords(std::string_view text, const std::function<bool(std::string_view)>& stays) {
    Cut cut;
    for (const std::string_view word : wordsIn(text))
        if (!stays(word))
            cut.push_back({offsetIn(text, word), offsetIn(text, word) + word.size(), newNameFor(word, true)});
    return applied(std::string(text), std::move(cut));
}

/// A string of a module: source if it has lines, a path if it has a slash, and otherwise a name.
std::string Anonymizer::renamedText(std::string_view source) {
    const auto isOption = [source](std::string_view word) { return isInValidationOption(source, word); };
    const auto isOwn = [&](std::string_view word) {
        return isReservedWord(word) || isNumber(word) || isOption(word) ||
               (isDirectiveName(word) && leadOf(source, word) == "#");
    };
    const auto renamedName = [&](std::string_view name) {
        return name.find_first_of("/\\") == std::string_view::npos ? renamedWords(name, isOwn)
                                                                   : renamedWords(name, isOption);
    };
    if (!contains(source, "\n"))
        return renamedName(source);
    std::string text;
    std::size_t done = 0;
    for (const std::string_view prose : proseIn(source)) {
        text += renamedWords(source.substr(done, offsetIn(source, prose) - done), isOwn);
        done = offsetIn(source, prose) + prose.size();
        if (prose.starts_with('"'))
            text += renamedName(prose); // As the module's own string is, if this is the file of a #line.
        else
            std::ranges::transform(prose, std::back_inserter(text),
                                   [](char each) { return each == '\n' ? '\n' : ' '; });
    }
    return text + renamedWords(source.substr(done), isOwn);
}

std::string Anonymizer::renamedModule(const std::string& text, bool isSpirv) {
    std::string code; // Without comments.
    for (const Statement& statement : statementsOf(text)) {
        const std::size_t end = offsetIn(text, statement.words.back()) + statement.words.back().size();
        code += text.substr(statement.begin, end - statement.begin) + '\n';
    }
    Cut cut;
    for (const ModuleName& name : namesIn(code, isSpirv)) {
        std::string content = name.content;
        switch (name.kind) {
        case ModuleName::Kind::Symbol:
            content = content == "main" ? content : newNameFor(concat('%', content));
            break;
        case ModuleName::Kind::String:
            content = renamedText(content);
            break;
        case ModuleName::Kind::Format:
            content = renamedWords(content, [](std::string_view word) {
                return isFormatWord(word) || isReservedWord(word) || isNumber(word);
            });
            break;
        case ModuleName::Kind::Bytes:
        case ModuleName::Kind::Checksum:
            std::ranges::replace_if(content, [](char each) { return each != '\0'; }, '0');
            break;
        }
        cut.push_back(
            replacing(code, name.spelling, name.spelling.starts_with('"') ? quoted(content, isSpirv) : content));
    }
    return (isSpirv ? spirvHeaderOf(text) : "") + applied(code, std::move(cut));
}

} // namespace passlens::repro
