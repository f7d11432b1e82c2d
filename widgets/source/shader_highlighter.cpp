#include "widgets/source/shader_highlighter.h"

#include "widgets/common/appearance.h"

#include <QRegularExpression>

#include <array>

namespace passlens::ui {
namespace {

constexpr int kInComment = 1;

/// One group for each entry of `kColours`.
const QRegularExpression& tokenPattern() {
    static const QRegularExpression kPattern(
        R"((//.*|/\*.*?(?:\*/|$))|("[^"]*"?)|(^\s*#\s*\w+|\bSV_\w+|\bgl_\w+))"
        R"(|\b(break|case|cbuffer|class|const|continue|default|discard|do|else|enum|export|false|for|groupshared|if|in|inline|inout)"
        R"(|layout|namespace|nointerpolation|operator|out|packoffset|precise|register|return|row_major|column_major|shared|static|struct)"
        R"(|switch|template|this|true|typedef|typename|uniform|using|while|buffer|numthreads|unroll|loop|branch|flatten)\b)"
        R"(|\b(void|(?:bool|u?int(?:16_t|32_t|64_t)?|half|float(?:16_t|32_t|64_t)?|double|min16u?int|min16float|[iubd]?vec|d?mat)(?:[1-4](?:x[1-4])?)?)"
        R"(|matrix|vector|(?:RW|RasterizerOrdered|Append|Consume)?(?:Texture(?:[123]D|Cube)\w*|(?:Structured|ByteAddress|Constant)?Buffer))"
        R"(|Sampler(?:Comparison)?State|[iu]?(?:sampler|image)(?:[123]D|Cube)\w*|RaytracingAccelerationStructure|RayDesc|RayQuery)\b)"
        R"(|((?<![\w.])\.?\d[\w.]*))");
    return kPattern;
}

constexpr auto kColours = std::to_array<std::pair<QRgb, QRgb>>({
    {0x5f7160, 0x8ba08d}, // Comments.
    {0xa31515, 0xe0a080}, // Strings.
    {0x8a5a00, 0xdcc07a}, // Directives and built-in names.
    {0x7b2fa8, 0xd2a0f0}, // Keywords.
    {0x0b57b0, 0x7db8ff}, // Types.
    {0x0a7a60, 0x7fd6b8}, // Numbers.
});

} // namespace

void ShaderHighlighter::highlightBlock(const QString& text) {
    const auto paint = [this](qsizetype start, qsizetype length, std::size_t kind) {
        setFormat(static_cast<int>(start), static_cast<int>(length),
                  themed(kColours.at(kind).first, kColours.at(kind).second));
    };
    qsizetype start = 0;
    bool inComment = previousBlockState() == kInComment;
    if (inComment) {
        const qsizetype end = text.indexOf(QLatin1String("*/"));
        inComment = end < 0;
        start = inComment ? text.size() : end + 2;
        paint(0, start, 0);
    }
    for (const QRegularExpressionMatch& token : tokenPattern().globalMatch(text, start)) {
        paint(token.capturedStart(), token.capturedLength(), token.lastCapturedIndex() - 1);
        inComment = token.capturedView().startsWith(u"/*") && !token.capturedView().mid(2).endsWith(u"*/");
    }
    setCurrentBlockState(inComment ? kInComment : 0);
}

} // namespace passlens::ui
