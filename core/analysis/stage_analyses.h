// The analysis of each stage of a trace. A long pipeline's do not all fit in memory, so a stage can be packed away.
//
// A packed stage is analysed again when it is asked for. That takes the analysis of the stage before, so it starts from
// the nearest one that is in memory, and gives what it gave the first time.
#pragma once

#include "core/analysis/stage_analysis.h"

#include <functional>

namespace passlens {

using SharedAnalysis = std::shared_ptr<const StageAnalysis>;

/// Copies share their stages, and any thread may read one.
class StageAnalyses {
public:
    /// Gives a packed stage's snapshot back.
    using Unpack = std::function<Snapshot()>;

    StageAnalyses() = default;
    explicit StageAnalyses(Identity identity) : identity_(identity) {}

    [[nodiscard]] std::size_t size() const { return entries_.size(); }
    [[nodiscard]] bool empty() const { return entries_.empty(); }
    /// The first and the last are always in memory.
    [[nodiscard]] const SharedAnalysis& front() const { return entries_.front().whole; }
    [[nodiscard]] const SharedAnalysis& back() const { return entries_.back().whole; }
    /// Hold the pointer, not a reference: nothing else may keep a packed stage. Null for one that is forgotten.
    [[nodiscard]] SharedAnalysis operator[](Index stageIndex) const;
    /// The first stage that has it, or kNone.
    [[nodiscard]] Index indexOf(const Snapshot& snapshot) const;

    /// The analysis of `snapshot` as the next stage; `back()` if that is null.
    [[nodiscard]] SharedAnalysis analyseNext(std::shared_ptr<const Snapshot> snapshot) const;
    void add(SharedAnalysis analysis) { entries_.push_back({std::move(analysis)}); }
    /// Only where nothing is packed.
    void removeLast() { entries_.pop_back(); }
    /// Lets go of a stage and of the unchanged ones that follow it, and returns the index of the next. With no
    /// `unpack`, they are forgotten.
    Index release(Index stageIndex, Unpack unpack);

private:
    struct Packed;
    struct Recent;
    struct Entry {
        SharedAnalysis whole;
        std::shared_ptr<Packed> packed;
    };

    /// These need the lock of `recent_`, if there is one.
    [[nodiscard]] SharedAnalysis inMemory(Index stageIndex) const;
    [[nodiscard]] SharedAnalysis restore(Index stageIndex) const;

    Identity identity_ = Identity::Exact;
    std::vector<Entry> entries_;
    std::shared_ptr<Recent> recent_;
};

} // namespace passlens
