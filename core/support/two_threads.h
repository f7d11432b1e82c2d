// Independent pieces of work, shared between the caller and one more thread.
#pragma once

#include <future>
#include <vector>

namespace passlens {

/// `work(0)` to `work(total - 1)`, in order. Two threads and no more, since a batch already has one for each core and
/// the run of a workgroup can be large.
template <typename Work>
auto onTwoThreads(std::size_t total, const Work& work) {
    const auto stretch = [&work](std::size_t begin, std::size_t end) {
        std::vector<decltype(work(begin))> results;
        results.reserve(end - begin);
        for (std::size_t at = begin; at < end; ++at)
            results.push_back(work(at));
        return results;
    };
    auto second = std::async(total > 1 ? std::launch::async : std::launch::deferred, stretch, total / 2, total);
    auto results = stretch(0, total / 2);
    for (auto& result : second.get())
        results.push_back(std::move(result));
    return results;
}

} // namespace passlens
