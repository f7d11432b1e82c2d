#include "core/analysis/sequence_alignment.h"

#include <algorithm>
#include <ranges>

namespace passlens {
namespace {

/// From `begin` up to `end` on each side.
struct Gap {
    IndexPair begin;
    IndexPair end;
    [[nodiscard]] bool open() const { return begin.first < end.first && begin.second < end.second; }
};

using KeyedItems = std::vector<std::pair<Hash, Index>>;

KeyedItems sortedByKey(const std::vector<Hash>& keys, Index begin, Index end) {
    KeyedItems items;
    items.reserve(end - begin);
    for (Index index = begin; index < end; ++index)
        items.emplace_back(keys[index], index);
    std::ranges::sort(items);
    return items;
}

std::vector<IndexPair> pairByKey(const KeyTier& tier, const Gap& gap, bool uniqueOnly) {
    const KeyedItems first = sortedByKey(tier.first, gap.begin.first, gap.end.first);
    const KeyedItems second = sortedByKey(tier.second, gap.begin.second, gap.end.second);
    const auto endOfKey = [](auto from, auto end, Hash key) {
        return std::find_if(from, end, [key](const auto& item) { return item.first != key; });
    };
    std::vector<IndexPair> pairs;
    for (auto one = first.begin(), other = second.begin(); one != first.end() && other != second.end();) {
        const Hash key = std::min(one->first, other->first);
        const auto oneEnd = endOfKey(one, first.end(), key);
        const auto otherEnd = endOfKey(other, second.end(), key);
        if (!uniqueOnly || (oneEnd - one == 1 && otherEnd - other == 1))
            for (; one != oneEnd && other != otherEnd; ++one, ++other)
                pairs.emplace_back(one->second, other->second);
        one = oneEnd;
        other = otherEnd;
    }
    std::ranges::sort(pairs);
    return longestChain(std::move(pairs));
}

std::vector<IndexPair> findAnchors(std::span<const KeyTier> tiers, const Gap& gap) {
    for (const bool uniqueOnly : {true, false})
        for (const KeyTier& tier : tiers)
            if (std::vector<IndexPair> anchors = pairByKey(tier, gap, uniqueOnly); !anchors.empty())
                return anchors;
    return {};
}

} // namespace

std::vector<IndexPair> longestChain(std::vector<IndexPair> pairs) {
    if (std::ranges::adjacent_find(pairs, std::greater_equal(), &IndexPair::second) == pairs.end())
        return pairs;
    std::vector<Index> tails;
    std::vector<Index> previous(pairs.size());
    for (Index index = 0; index < count(pairs); ++index) {
        const auto secondOf = [&](Index tail) { return pairs[tail].second; };
        // Most instructions stay in order, and need no search.
        const auto place = tails.empty() || secondOf(tails.back()) < pairs[index].second
                               ? tails.end()
                               : std::ranges::lower_bound(tails, pairs[index].second, {}, secondOf);
        previous[index] = place == tails.begin() ? kNone : *(place - 1);
        if (place == tails.end())
            tails.push_back(index);
        else
            *place = index;
    }
    std::vector<IndexPair> chain(tails.size());
    Index index = tails.back();
    for (IndexPair& link : std::views::reverse(chain))
        link = pairs[std::exchange(index, previous[index])];
    return chain;
}

std::vector<IndexPair> alignSequences(std::span<const KeyTier> tiers, std::span<const KeyTier> fallbackTiers) {
    const KeyTier& strictest = tiers.front();
    std::vector<IndexPair> pairs;
    std::vector<Gap> gaps{{{0, 0}, {count(strictest.first), count(strictest.second)}}};
    while (!gaps.empty()) {
        Gap gap = gaps.back();
        gaps.pop_back();
        while (gap.open() && strictest.first[gap.begin.first] == strictest.second[gap.begin.second])
            pairs.emplace_back(gap.begin.first++, gap.begin.second++);
        // Trimming the end as well would pair a loop's head with its first unrolled copy and its tail with the last.
        if (!gap.open())
            continue;
        std::vector<IndexPair> anchors = findAnchors(tiers, gap);
        if (anchors.empty())
            anchors = findAnchors(fallbackTiers, gap);
        if (anchors.empty())
            continue;
        for (const IndexPair& anchor : anchors) {
            pairs.push_back(anchor);
            gaps.push_back({gap.begin, anchor});
            gap.begin = {anchor.first + 1, anchor.second + 1};
        }
        gaps.push_back(gap);
    }
    std::ranges::sort(pairs);
    return pairs;
}

} // namespace passlens
