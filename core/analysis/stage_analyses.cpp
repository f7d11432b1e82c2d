#include "core/analysis/stage_analyses.h"

#include <deque>
#include <mutex>

namespace passlens {

struct StageAnalyses::Packed {
    Unpack unpack;
    std::weak_ptr<const StageAnalysis> held; // While anyone holds it, everyone is given the same.
};

/// The stages last restored, which make a walk in either direction cost one analysis a stage.
struct StageAnalyses::Recent {
    static constexpr std::size_t kMost = 8;
    std::mutex mutex;
    std::deque<SharedAnalysis> stages;
};

SharedAnalysis StageAnalyses::operator[](Index stageIndex) const {
    if (!entries_[stageIndex].packed)
        return entries_[stageIndex].whole;
    const std::scoped_lock lock(recent_->mutex);
    return restore(stageIndex);
}

Index StageAnalyses::indexOf(const Snapshot& snapshot) const {
    const auto lock = recent_ ? std::unique_lock(recent_->mutex) : std::unique_lock<std::mutex>();
    for (Index stageIndex = 0; stageIndex < count(entries_); ++stageIndex)
        if (const SharedAnalysis each = inMemory(stageIndex); each && &each->snapshot == &snapshot)
            return stageIndex;
    return kNone;
}

SharedAnalysis StageAnalyses::analyseNext(std::shared_ptr<const Snapshot> snapshot) const {
    return snapshot
               ? std::make_shared<const StageAnalysis>(std::move(snapshot), empty() ? nullptr : back().get(), identity_)
               : back();
}

Index StageAnalyses::release(Index stageIndex, Unpack unpack) {
    const SharedAnalysis analysis = entries_[stageIndex].whole;
    const std::shared_ptr<Packed> packed = unpack ? std::make_shared<Packed>(std::move(unpack), analysis) : nullptr;
    if (packed && !recent_)
        recent_ = std::make_shared<Recent>();
    for (; entries_[stageIndex].whole == analysis; ++stageIndex)
        entries_[stageIndex] = {nullptr, packed};
    return stageIndex;
}

SharedAnalysis StageAnalyses::inMemory(Index stageIndex) const {
    const Entry& entry = entries_[stageIndex];
    return entry.packed ? entry.packed->held.lock() : entry.whole;
}

SharedAnalysis StageAnalyses::restore(Index stageIndex) const {
    Index at = stageIndex;
    SharedAnalysis analysis = inMemory(at);
    while (!analysis)
        analysis = inMemory(--at);
    for (++at; at <= stageIndex; ++at) {
        Packed& packed = *entries_[at].packed;
        if (&packed == entries_[at - 1].packed.get())
            continue;
        analysis = std::make_shared<const StageAnalysis>(std::make_shared<const Snapshot>(packed.unpack()),
                                                         analysis.get(), identity_);
        packed.held = recent_->stages.emplace_back(analysis);
        if (recent_->stages.size() > Recent::kMost)
            recent_->stages.pop_front();
    }
    return analysis;
}

} // namespace passlens
