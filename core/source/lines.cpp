#include "core/source/lines.h"

#include <algorithm>
#include <charconv>
#include <map>
#include <optional>

namespace passlens {
namespace {

/// A directive may name any line; past this one the text is left out rather than padded up to it.
constexpr std::uint32_t kHighestLine = 2'000'000;

struct LineDirective {
    std::uint32_t line = 0;
    std::optional<std::string> path;
};

std::optional<LineDirective> parseLineDirective(std::string_view text) {
    text = trimmed(text);
    if (!text.starts_with('#'))
        return std::nullopt;
    text = trimmed(text.substr(1));
    if (text.starts_with("line"))
        text = trimmed(text.substr(4));
    LineDirective directive;
    if (std::from_chars(text.data(), text.data() + text.size(), directive.line).ec != std::errc{})
        return std::nullopt;
    const std::size_t open = text.find('"');
    const std::size_t close = text.find('"', open + 1);
    if (open != std::string_view::npos && close != std::string_view::npos)
        directive.path = normalPath(text.substr(open + 1, close - open - 1));
    return directive;
}

/// Before version 330, and outside ES, GLSL's `#line N` names the directive's own line and not the next.
bool isOldGlslVersion(std::string_view line) {
    constexpr std::string_view kDirective = "#version";
    if (!line.starts_with(kDirective))
        return false;
    const std::string_view version = trimmed(line.substr(kDirective.size())).substr(0, 3);
    return version > "100" && version < "300";
}

using LinesByPath = std::map<std::string, std::vector<std::string_view>>;

/// Returns false if `text` has no directive.
bool distributeLines(std::string_view text, const std::string& ownPath, LinesByPath& rebuilt) {
    if (!contains(text, "line") && !contains(text, "# "))
        return false;
    LinesByPath found;
    std::vector<std::string_view>* target = &found[ownPath];
    std::uint32_t number = 1;
    bool renumbered = false;
    std::uint32_t offset = 0;
    for (const std::string_view line : splitLines(text)) {
        if (isOldGlslVersion(line))
            offset = 1;
        if (const auto directive = parseLineDirective(line)) {
            renumbered = true;
            number = directive->line + offset;
            if (directive->path)
                target = &found[*directive->path];
            continue;
        }
        if (number >= 1 && number <= kHighestLine) {
            if (target->size() < number)
                target->resize(number);
            (*target)[number - 1] = line;
        }
        ++number;
    }
    if (renumbered)
        rebuilt.merge(found);
    return renumbered;
}

std::vector<std::string_view> meaningfulLines(std::string_view text) {
    if (text.starts_with("\xEF\xBB\xBF"))
        text.remove_prefix(3);
    std::vector<std::string_view> lines = splitLines(text);
    while (!lines.empty() && trimmed(lines.back()).empty())
        lines.pop_back();
    return lines;
}

} // namespace

std::vector<std::string_view> splitLines(std::string_view text) {
    std::vector<std::string_view> lines;
    std::size_t start = 0;
    for (std::size_t at = 0; at < text.size(); ++at) {
        if (text[at] != '\n' && text[at] != '\r')
            continue;
        lines.push_back(text.substr(start, at - start));
        if (text.substr(at, 2) == "\r\n")
            ++at;
        start = at + 1;
    }
    lines.push_back(text.substr(start));
    return lines;
}

bool sameText(std::string_view first, std::string_view second) {
    return first == second || meaningfulLines(first) == meaningfulLines(second);
}

Index findOrAddFile(std::vector<SourceFile>& files, std::string_view path) {
    if (path.empty())
        path = "(unnamed)";
    const auto isIt = [path](const SourceFile& file) {
        return fileName(file.path) == fileName(path) && normalPath(file.path) == normalPath(path);
    };
    const auto index = static_cast<Index>(std::ranges::find_if(files, isIt) - files.begin());
    if (index == count(files))
        files.emplace_back().path = path;
    return index;
}

void embedText(SourceFile& file, std::string text) {
    if (file.origin == SourceFile::Origin::Missing && !text.empty()) {
        file.text = std::move(text);
        file.origin = SourceFile::Origin::Embedded;
    } else if (!text.empty() && !sameText(file.text, text)) {
        file.hasSecondText = true;
    }
}

std::pair<std::string, std::vector<SourceLine>> withoutLineDirectives(std::string_view text) {
    std::vector<std::string> lines;
    std::vector<SourceLine> origins;
    SourceLine next;
    for (const std::string_view line : splitLines(text)) {
        if (const auto directive = parseLineDirective(line)) {
            next = directive->path == kGeneratedFile ? SourceLine{}
                                                     : SourceLine{directive->path.value_or(""), directive->line};
        } else {
            lines.emplace_back(line);
            origins.push_back(std::exchange(next, {}));
        }
    }
    return {join(lines, "\n"), origins};
}

void rebuildRenumberedFiles(std::vector<SourceFile>& files) {
    LinesByPath rebuilt;
    for (SourceFile& file : files) {
        if (file.origin != SourceFile::Origin::Embedded)
            continue;
        file.unrenumberedText = file.text;
        if (!distributeLines(file.unrenumberedText, normalPath(file.path), rebuilt))
            file.unrenumberedText.clear();
    }
    for (SourceFile& file : files) {
        const auto lines = rebuilt.find(normalPath(file.path));
        const bool hasOwnText = file.origin == SourceFile::Origin::Embedded && file.unrenumberedText.empty();
        if (lines == rebuilt.end() || hasOwnText)
            continue;
        file.origin = SourceFile::Origin::Rebuilt;
        file.text.clear();
        for (const std::string_view line : lines->second)
            file.text.append(line).push_back('\n');
    }
}

} // namespace passlens
