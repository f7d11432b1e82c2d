// The digest is the "retail hash" of HLSL's specification INF-0004: MD5's compression function (RFC 1321), with other
// padding. A library's MD5 adds its own padding and hides its state, so it cannot be used.
#include "core/formats/dxil/signing.h"

#include "core/formats/dxil/container.h"

#include <llvm/Support/Endian.h>

#include <array>
#include <bit>
#include <cmath>
#include <utility>

namespace passlens::dxil {
namespace {

constexpr std::size_t kDigestOffset = 4;
constexpr std::size_t kBlockBytes = 64;

using State = std::array<std::uint32_t, 4>;

void compress(State& state, std::string_view block) {
    static constexpr std::array kRotations{7, 12, 17, 22, 5, 9, 14, 20, 4, 11, 16, 23, 6, 10, 15, 21};
    static const auto kSines = [] {
        std::array<std::uint32_t, 64> table{};
        for (double radians = 1; std::uint32_t& each : table)
            each = static_cast<std::uint32_t>(std::ldexp(std::abs(std::sin(radians++)), 32));
        return table;
    }();
    auto [a, b, c, d] = state;
    for (std::size_t step = 0; step < kSines.size(); ++step) {
        const std::size_t round = step / 16;
        const std::array mixed{(b & c) | (~b & d), (d & b) | (~d & c), b ^ c ^ d, c ^ (b | ~d)};
        const std::array word{step, (5 * step) + 1, (3 * step) + 5, 7 * step};
        const std::uint32_t sum =
            a + mixed.at(round) + kSines.at(step) + llvm::support::endian::read32le(&block[4 * (word.at(round) % 16)]);
        a = std::exchange(d, std::exchange(c, b));
        b += std::rotl(sum, kRotations.at((4 * round) + (step % 4)));
    }
    state = {state[0] + a, state[1] + b, state[2] + c, state[3] + d};
}

std::string bytesOf(std::uint32_t word) {
    std::string bytes(4, '\0');
    llvm::support::endian::write32le(bytes.data(), word);
    return bytes;
}

std::string digestOf(std::string_view container) {
    std::string message(container.substr(kDigestOffset + kDigestBytes));
    const auto size = static_cast<std::uint32_t>(message.size());
    const std::size_t whole = size - (size % kBlockBytes);
    // The last block opens with the size in bits, and has the rest of the message only if that fits.
    const bool fits = size - whole < kBlockBytes - 8;
    message += '\x80';
    message.resize(whole + (fits ? 0 : kBlockBytes) + kBlockBytes - 8);
    message.insert(fits ? whole : whole + kBlockBytes, bytesOf(size << 3U));
    message += bytesOf((size << 1U) | 1U);
    State state{0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476};
    for (std::size_t at = 0; at < message.size(); at += kBlockBytes)
        compress(state, std::string_view(message).substr(at, kBlockBytes));
    return bytesOf(state[0]) + bytesOf(state[1]) + bytesOf(state[2]) + bytesOf(state[3]);
}

} // namespace

bool isSigned(std::string_view container) {
    return isContainer(container) && container.size() > kDigestOffset + kDigestBytes &&
           container.substr(kDigestOffset, kDigestBytes) == digestOf(container);
}

void sign(std::string& container) {
    container.replace(kDigestOffset, kDigestBytes, digestOf(container));
}

} // namespace passlens::dxil
