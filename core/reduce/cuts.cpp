#include "core/reduce/cuts.h"

#include <algorithm>

namespace passlens::repro {

std::string applied(const std::string& text, Cut cut) {
    std::ranges::stable_sort(cut, [](const Splice& one, const Splice& other) {
        return std::tie(one.begin, other.end) < std::tie(other.begin, one.end);
    });
    std::string result;
    std::size_t done = 0;
    for (const Splice& splice : cut) {
        if (splice.begin < done)
            continue;
        result.append(text, done, splice.begin - done).append(splice.text);
        done = splice.end;
    }
    return result.append(text, done);
}

bool shrink(std::string& text, const CutFinder& find, const InterestingnessTest& interestingness) {
    bool hasShrunk = false;
    std::vector<Cut> cuts = find(text);
    for (std::size_t size = cuts.size(); size > 0; size = size == 1 ? 0 : (size + 1) / 2) {
        // From the end, since what comes later depends on what comes before.
        for (std::size_t end = cuts.size(); end > 0; end = std::min(end - std::min(end, size), cuts.size())) {
            Cut together;
            for (std::size_t at = end - std::min(end, size); at < end; ++at)
                together.insert(together.end(), cuts[at].begin(), cuts[at].end());
            std::string candidate = applied(text, std::move(together));
            const Verdict verdict = candidate == text ? Verdict::Loses : interestingness(candidate);
            if (verdict == Verdict::Stop)
                return hasShrunk;
            if (verdict == Verdict::Keeps) {
                text = std::move(candidate);
                cuts = find(text);
                hasShrunk = true;
            }
        }
        size = std::max<std::size_t>(std::min(size, 2 * cuts.size()), 1);
    }
    return hasShrunk;
}

std::vector<Cut> lineCuts(const std::string& text) {
    std::vector<Cut> cuts;
    for (std::size_t begin = 0; begin < text.size(); begin = cuts.back().front().end)
        cuts.push_back({{begin, std::min(text.find('\n', begin), text.size() - 1) + 1, {}}});
    return cuts;
}

} // namespace passlens::repro
