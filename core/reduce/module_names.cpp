#include "core/reduce/module_names.h"

#include "core/model/keywords.h"
#include "core/reduce/vocabulary.h"

#include <QRegularExpression>

#include <optional>

namespace passlens::repro {
namespace {

using Kind = ModuleName::Kind;

std::string unquoted(std::string_view spelling, bool isSpirv) {
    if (!spelling.starts_with('"'))
        return std::string(spelling);
    const auto isHex = [&](std::size_t at) { return std::isxdigit(static_cast<unsigned char>(spelling[at])) != 0; };
    std::string content;
    for (std::size_t at = 1; at + 1 < spelling.size(); ++at) {
        if (spelling[at] == '\\' && !isSpirv && at + 3 < spelling.size() && isHex(at + 1) && isHex(at + 2)) {
            content += static_cast<char>(std::stoi(std::string(spelling.substr(at + 1, 2)), nullptr, 16));
            at += 2;
        } else {
            content += spelling[spelling[at] == '\\' ? ++at : at];
        }
    }
    return content;
}

bool isDigits(std::string_view text) {
    return text.find_first_not_of("0123456789") == std::string_view::npos;
}

std::optional<ModuleName> spirvNameAt(const Statement& statement, std::string_view word) {
    if (word.starts_with('%'))
        return isDigits(word.substr(1))
                   ? std::nullopt
                   : std::optional(ModuleName{Kind::Symbol, word.substr(1), std::string(word.substr(1))});
    if (!word.starts_with('"'))
        return std::nullopt;
    std::string content = unquoted(word, true);
    if (isAmong(statement.opcode(), " OpExtension OpExtInstImport ") && isSpirvExtension(content))
        return std::nullopt;
    return ModuleName{Kind::String, word, std::move(content)};
}

std::optional<ModuleName> llvmNameAt(const Statement& statement, std::size_t at) {
    const std::string_view word = statement.word(at);
    const bool isLabel = at == 0 && statement.word(1) == ":";
    const bool isBytes = word.starts_with("c\"");
    const bool hasSigil = contains("%@$!", word.substr(0, 1));
    const std::string_view spelling = word.substr(hasSigil || isBytes ? 1 : 0);
    const bool isQuoted = spelling.starts_with('"');
    if ((!isLabel && !hasSigil && !isQuoted) || isDigits(spelling) || statement.word(1) == "datalayout")
        return std::nullopt;
    ModuleName name{Kind::Symbol, spelling, unquoted(spelling, false)};
    const bool isNode = !isQuoted && statement.word(at + 1) == "(";
    if (word.starts_with('!') && (isQuoted ? isMetadataKey(name.content) : isNode || isMetadataKind(name.content)))
        return std::nullopt;
    if (isBytes)
        name.kind = Kind::Bytes;
    else if (at > 1 && statement.word(at - 2) == "checksum")
        name.kind = Kind::Checksum;
    else if (hasFormatPrefix(name.content) || isAmong(statement.word(0), " target attributes "))
        name.kind = Kind::Format;
    else if (isQuoted && !isLabel && (!hasSigil || word.starts_with('!')))
        name.kind = Kind::String;
    return name;
}

} // namespace

std::vector<ModuleName> namesIn(const std::string& text, bool isSpirv) {
    std::vector<ModuleName> names;
    for (const Statement& statement : statementsOf(text))
        for (std::size_t at = 0; at < statement.words.size(); ++at)
            if (auto name = isSpirv ? spirvNameAt(statement, statement.word(at)) : llvmNameAt(statement, at))
                names.push_back(std::move(*name));
    return names;
}

std::string quoted(std::string_view content, bool isSpirv) {
    constexpr std::string_view kDigits = "0123456789ABCDEF";
    std::string text = "\"";
    for (const char letter : content) {
        const auto byte = static_cast<unsigned char>(letter);
        const bool isSyntax = letter == '"' || letter == '\\';
        if (isSpirv)
            text += isSyntax ? concat('\\', letter) : concat(letter);
        else
            text += isSyntax || std::isprint(byte) == 0 ? concat('\\', kDigits[byte / 16], kDigits[byte % 16])
                                                        : concat(letter);
    }
    return text + '"';
}

std::string spirvHeaderOf(const std::string& text) {
    static const QRegularExpression kVersion(R"(^; Version: 1\.\d)", QRegularExpression::MultilineOption);
    static const QRegularExpression kGenerator(
        R"(^; Generator: (Khronos (Glslang Reference Front End|SPIR-V Tools Assembler|Slang Compiler)|)"
        R"(Google (spiregg|Shaderc over Glslang)); \d+)",
        QRegularExpression::MultilineOption);
    const QString whole = QString::fromStdString(text);
    std::string header = "; SPIR-V\n";
    for (const QRegularExpression* line : {&kVersion, &kGenerator})
        if (const QRegularExpressionMatch match = line->match(whole); match.hasMatch())
            header += match.captured().toStdString() + '\n';
    return header;
}

} // namespace passlens::repro
