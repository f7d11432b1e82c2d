#include "core/worker/optimiser/packed_stage.h"

#include "core/formats/spirv/tools.h"

#include <algorithm>
#include <array>
#include <charconv>

namespace passlens {
namespace {

using spirv::DebugOp;

constexpr std::string_view kHeading = "OpWords\n";
constexpr std::size_t kWordsOnALine = 1024;
constexpr int kBase = 16;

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
    std::string text(kHeading);
    for (std::size_t at = 1; at <= words.size(); ++at) {
        std::array<char, 8> digits{};
        text.append(digits.data(),
                    std::to_chars(digits.data(), digits.data() + digits.size(), words[at - 1], kBase).ptr);
        text += at % kWordsOnALine == 0 || at == words.size() ? '\n' : ' ';
    }
    return text;
}

std::optional<spirv::Words> unpackStage(std::string_view text) {
    if (!text.starts_with(kHeading))
        return std::nullopt;
    text.remove_prefix(kHeading.size());
    spirv::Words words;
    for (std::uint32_t word = 0; !text.empty();) {
        const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), word, kBase);
        if (error == std::errc())
            words.push_back(word);
        text.remove_prefix(std::min<std::size_t>(end - text.data() + 1, text.size()));
    }
    if (words.size() < spirv::kHeaderWords)
        throw FormatError("it is cut short");
    return words;
}

} // namespace passlens
