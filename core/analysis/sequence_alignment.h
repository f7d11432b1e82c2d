// Pairs the items of two sequences without crossing, by keys of falling strictness.
#pragma once

#include "core/model/basics.h"

#include <span>

namespace passlens {

using IndexPair = std::pair<Index, Index>;

/// One key for every item of each sequence.
struct KeyTier {
    std::vector<Hash> first;
    std::vector<Hash> second;
};

/// A patience diff. Keys that are unique on both sides anchor it, tier by tier, and only then are repeated keys paired
/// in order. `fallbackTiers` are tried where `tiers` pair nothing. The result is ascending on both sides.
std::vector<IndexPair> alignSequences(std::span<const KeyTier> tiers, std::span<const KeyTier> fallbackTiers = {});

/// The longest subsequence of `pairs`, which ascend on the first side, that ascends on the second too.
std::vector<IndexPair> longestChain(std::vector<IndexPair> pairs);

/// Calls `emit` for every item of two sequences, in order, with kNone opposite those that `pairs` leaves out.
template <typename Emit>
void interleave(const std::vector<IndexPair>& pairs, IndexPair next, IndexPair end, Emit emit) {
    const auto emitUpTo = [&](const IndexPair& pair) {
        while (next.first < pair.first)
            emit(next.first++, kNone);
        while (next.second < pair.second)
            emit(kNone, next.second++);
    };
    for (const IndexPair& pair : pairs) {
        emitUpTo(pair);
        emit(next.first++, next.second++);
    }
    emitUpTo(end);
}

} // namespace passlens
