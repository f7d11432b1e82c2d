#include "core/formats/spirv/tools.h"
#include "tests/fuzz/targets.h"

#include <algorithm>
#include <random>

namespace passlens::fuzz {

std::string damagedSpirv(std::string_view bytes, unsigned seed) {
    if (!spirv::hasMagicNumber(bytes) || bytes.size() < 64 || bytes.size() % 4 != 0)
        return std::string(bytes);
    spirv::Words words = spirv::wordsFromBytes(bytes);
    std::vector<std::ptrdiff_t> starts;
    for (std::size_t at = spirv::kHeaderWords; at <= words.size();
         at += at < words.size() ? std::max(words[at] >> 16U, 1U) : 1)
        starts.push_back(static_cast<std::ptrdiff_t>(at));
    if (starts.size() < 3)
        return std::string(bytes);
    std::minstd_rand random(seed);
    const std::size_t one = random() % (starts.size() - 1);
    const std::size_t other = random() % (starts.size() - 1);
    const auto first = words.begin() + starts[one];
    const auto last = words.begin() + starts[one + 1];
    std::uint32_t& operand =
        first[last - first == 1 ? 0 : 1 + static_cast<std::ptrdiff_t>(random()) % (last - first - 1)];
    constexpr std::array kExtremes{0U, 1U, 64U, 1'000'000'000U, 0x7fffffffU, 0x80000000U, 0xffffffffU};
    switch (random() % 8) {
    case 0:
        words.erase(first, last);
        break;
    case 1:
        std::ranges::copy(spirv::Words(first, last), std::inserter(words, words.begin() + starts[other]));
        break;
    case 2:
        operand = kExtremes.at(random() % kExtremes.size());
        break;
    case 3:
        operand = first[std::min<std::ptrdiff_t>(last - first - 1,
                                                 1 + static_cast<std::ptrdiff_t>(random() % 2))]; // Its own result.
        break;
    case 4:
        operand += static_cast<std::uint32_t>(random() % 7) - 3;
        break;
    default:
        operand = random() % std::max(words[3], 1U);
    }
    return spirv::bytesOf(words);
}

} // namespace passlens::fuzz
