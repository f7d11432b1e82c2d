#include "core/exec/races.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

namespace passlens::stepper {

void RaceDetector::synchronise() {
    const std::size_t first = races_.size();
    races_.resize(first + accesses_.size());
    std::unordered_map<std::uint64_t, std::vector<std::size_t>> byPlace;
    for (const Access& access : accesses_)
        if (access.isWrite)
            byPlace[access.place];
    for (std::size_t at = 0; at < accesses_.size() && !byPlace.empty(); ++at)
        if (const auto written = byPlace.find(accesses_[at].place); written != byPlace.end())
            written->second.push_back(at);
    for (const auto& [place, samePlace] : byPlace)
        examine(samePlace, first);
    accesses_.clear();
}

/// Invocations that write the same value do not race, and nor does one of them that then reads it.
void RaceDetector::examine(const std::vector<std::size_t>& samePlace, std::size_t first) {
    const std::uint16_t one = accesses_[samePlace.front()].invocation;
    if (std::ranges::all_of(samePlace, [&](std::size_t at) { return accesses_[at].invocation == one; }))
        return;
    std::vector<const Access*> writes;
    std::vector<const Access*> plainWrites;
    for (const std::size_t at : samePlace) {
        if (accesses_[at].isWrite)
            writes.push_back(&accesses_[at]);
        if (accesses_[at].isWrite && !accesses_[at].isAtomic)
            plainWrites.push_back(&accesses_[at]);
    }
    const bool areAlike =
        std::ranges::all_of(writes, [&](const Access* each) { return each->bits == writes[0]->bits; });
    std::unordered_set<std::uint16_t> writers;
    for (const std::size_t at : samePlace) {
        const Access& access = accesses_[at];
        if (access.isWrite)
            writers.insert(access.invocation);
        if (areAlike && writers.contains(access.invocation))
            continue;
        races_[first + at] = std::ranges::any_of(access.isAtomic ? plainWrites : writes, [&](const Access* write) {
            const bool isOrdered = write->invocation / waveSize_ == access.invocation / waveSize_ &&
                                   write->waveBarriers != access.waveBarriers;
            return write->invocation != access.invocation && !isOrdered;
        });
    }
}

} // namespace passlens::stepper
