#include "core/formats/spirv/assembly_text.h"

#include "core/formats/spirv/tools.h"

namespace passlens::spirv {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;

struct ScannedLine {
    std::size_t codeEnd = 0; ///< Where its comment starts, if it has one.
    std::size_t end = kNowhere;
};

ScannedLine scanLine(std::string_view text, std::size_t start) {
    const std::size_t newline = text.find('\n', start);
    const std::string_view line = text.substr(start, newline - start);
    if (line.find('"') == kNowhere)
        return {start + std::min(line.find(';'), line.size()), newline};
    bool quoted = false;
    for (std::size_t at = start; at < text.size(); ++at) {
        if (text[at] == '\\' && quoted)
            ++at;
        else if (text[at] == '"')
            quoted = !quoted;
        else if (!quoted && (text[at] == '\n' || text[at] == ';'))
            return {at, text.find('\n', at)};
    }
    return {text.size(), kNowhere};
}

/// Calls `visit` with each instruction's text until it returns false.
template <typename Visitor>
void forEachInstruction(std::string_view text, Visitor visit) {
    for (std::size_t start = 0; start < text.size();) {
        const ScannedLine line = scanLine(text, start);
        const std::string_view code = trimmed(text.substr(start, line.codeEnd - start));
        if ((!code.empty() && !visit(code)) || line.end == kNowhere)
            return;
        start = line.end + 1;
    }
}

/// For a marker, the line without its result id; for anything else, nothing.
std::string_view markerOperands(std::string_view line) {
    const std::size_t name = line.find(" Debug");
    const std::size_t equals = line.find(" = OpExtInst ");
    if (name == kNowhere || equals == kNowhere || !line.starts_with('%'))
        return {};
    const std::string_view word = line.substr(name + 1, line.find(' ', name + 1) - name - 1);
    const bool isMarker =
        word == "DebugLine" || word == "DebugNoLine" || word == "DebugScope" || word == "DebugNoScope";
    return isMarker ? line.substr(equals) : std::string_view{};
}

std::string_view takeLine(std::string_view& text) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    return line;
}

} // namespace

std::size_t endOfLine(std::string_view text, std::size_t start) {
    return scanLine(text, start).end;
}

std::vector<TextSpan> instructionLines(std::string_view text) {
    std::vector<TextSpan> lines;
    forEachInstruction(text, [&](std::string_view code) {
        lines.push_back(
            {static_cast<std::uint32_t>(code.data() - text.data()), static_cast<std::uint32_t>(code.size())});
        return true;
    });
    return lines;
}

bool looksLikeAssembly(std::string_view text) {
    bool found = false;
    forEachInstruction(text, [&](std::string_view code) {
        found = code.starts_with("OpCapability") || code.starts_with("OpExtension") ||
                code.starts_with("OpMemoryModel") || (code.starts_with('%') && contains(code, "= Op"));
        return false;
    });
    return found;
}

std::optional<std::uint32_t> statedVersion(std::string_view text) {
    constexpr std::string_view kComment = "; Version: 1.";
    const std::size_t at = text.substr(0, text.find("Op")).find(kComment);
    if (at == kNowhere || at + kComment.size() >= text.size())
        return std::nullopt;
    const auto minor = static_cast<std::uint32_t>(text[at + kComment.size()] - '0');
    return minor <= kNewestMinorVersion ? std::optional(versionWord(minor)) : std::nullopt;
}

bool equalApartFromMarkerIds(std::string_view first, std::string_view second) {
    while (!first.empty() && !second.empty()) {
        const std::string_view one = takeLine(first);
        const std::string_view other = takeLine(second);
        if (one != other && (markerOperands(one).empty() || markerOperands(one) != markerOperands(other)))
            return false;
    }
    return first.empty() && second.empty();
}

} // namespace passlens::spirv
