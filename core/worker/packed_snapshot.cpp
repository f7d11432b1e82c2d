#include "core/worker/packed_snapshot.h"

#include "core/worker/messages.h"

#include <zstd.h>

namespace passlens {
namespace {

/// The bytes are our own, so Zstandard can fail only for want of memory.
std::size_t checked(std::size_t result) {
    if (ZSTD_isError(result) != 0)
        throw std::bad_alloc();
    return result;
}

Snapshot unpack(std::string_view packed) {
    std::string plain(ZSTD_getFrameContentSize(packed.data(), packed.size()), '\0');
    checked(ZSTD_decompress(plain.data(), plain.size(), packed.data(), packed.size()));
    return decodeSnapshot(plain);
}

} // namespace

std::function<Snapshot()> packSnapshot(const Snapshot& snapshot) {
    constexpr int kQuickLevel = 1;
    const std::string plain = encode(snapshot);
    std::string packed(ZSTD_compressBound(plain.size()), '\0');
    packed.resize(checked(ZSTD_compress(packed.data(), packed.size(), plain.data(), plain.size(), kQuickLevel)));
    packed.shrink_to_fit();
    return [packed = std::move(packed)] { return unpack(packed); };
}

} // namespace passlens
