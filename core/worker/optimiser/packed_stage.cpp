#include "core/worker/optimiser/packed_stage.h"

#include "core/formats/spirv/tools.h"

#include <QByteArray>

#include <algorithm>

namespace passlens {
namespace {

using spirv::DebugOp;

constexpr std::string_view kHeading = "OpWords\n";
constexpr qsizetype kBytesOnALine = 3072;

bool equalApartFromMarkerIds(const spirv::Words& one, const spirv::Words& other) {
    std::vector<spirv::Id> debugSets;
    for (std::size_t at = spirv::kHeaderWords; at < one.size() && one.size() == other.size();) {
        const std::span words = std::span(one).subspan(at, one[at] >> spv::WordCountShift);
        const auto code = static_cast<spv::Op>(words[0] & spv::OpCodeMask);
        if (code == spv::Op::OpExtInstImport && contains(spirv::stringAt(words, 2), "DebugInfo."))
            debugSets.push_back(words[1]);
        const bool isMarker = code == spv::Op::OpExtInst && std::ranges::count(debugSets, words[3]) > 0 &&
                              spirv::isMarker(static_cast<DebugOp>(words[4]));
        for (std::size_t word = 0; word < words.size(); ++word, ++at)
            if (words[word] != other[at] && (!isMarker || word != 2))
                return false;
    }
    return one.size() == other.size();
}

} // namespace

std::optional<std::string> StagePacker::pack(const spirv::Words& words) {
    if (equalApartFromMarkerIds(last_, words))
        return std::string(kUnchangedStage);
    if (!spirv::isWellFormed(words))
        return std::nullopt;
    last_ = words;
    const QByteArray bytes = QByteArray::fromStdString(spirv::bytesOf(words));
    std::string text(kHeading);
    for (qsizetype at = 0; at < bytes.size(); at += kBytesOnALine)
        text.append(bytes.mid(at, kBytesOnALine).toBase64().constData()).push_back('\n');
    return text;
}

std::optional<spirv::Words> unpackStage(std::string_view text) {
    if (!text.starts_with(kHeading))
        return std::nullopt;
    text.remove_prefix(kHeading.size());
    return spirv::wordsFromBytes(
        QByteArray::fromBase64(QByteArray::fromRawData(text.data(), static_cast<qsizetype>(text.size())))
            .toStdString());
}

} // namespace passlens
