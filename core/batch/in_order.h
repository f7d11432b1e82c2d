// Work on many threads, with results in the order of the work.
#pragma once

#include "core/model/basics.h"
#include "core/worker/worker.h"

#include <condition_variable>
#include <future>
#include <map>
#include <mutex>
#include <thread>

namespace passlens::batch {

/// `work(index, stop)` runs on up to `jobs` threads, and `deliver(index, result)` on the caller's. Once `stop` is
/// requested, only what was finished by then is delivered. Returns whether that was everything.
template <typename Work, typename Deliver>
bool forEachInOrder(Index total, Index jobs, const std::stop_token& stop, const Work& work, const Deliver& deliver) {
    // Threads run only so far ahead of a slow item, which bounds the results that wait.
    constexpr Index kLead = 16;
    using Result = decltype(work(0, stop));
    std::mutex mutex;
    std::condition_variable_any changed;
    std::map<Index, std::future<Result>> finished;
    Index started = 0;
    Index delivered = 0;
    const auto serve = [&](const std::stop_token& own) {
        const WorkerReuse reuse;
        std::unique_lock lock(mutex);
        while (changed.wait(lock, own, [&] { return started < delivered + (kLead * jobs); }) && started < total &&
               !own.stop_requested()) {
            const Index index = started++;
            lock.unlock();
            std::packaged_task<Result()> task([&] { return work(index, own); });
            task();
            lock.lock();
            if (!own.stop_requested())
                finished[index] = task.get_future();
            changed.notify_all();
        }
    };
    std::vector<std::jthread> threads;
    while (count(threads) < std::min(jobs, total))
        threads.emplace_back(serve);
    for (std::unique_lock lock(mutex);
         delivered < total && changed.wait(lock, stop, [&] { return finished.contains(delivered); }); lock.lock()) {
        auto next = finished.extract(delivered++);
        changed.notify_all();
        lock.unlock();
        deliver(next.key(), next.mapped().get());
    }
    for (std::jthread& thread : threads)
        thread.request_stop();
    threads.clear();
    for (auto& [index, result] : finished)
        deliver(index, result.get());
    return delivered + count(finished) == total;
}

} // namespace passlens::batch
