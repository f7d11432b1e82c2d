// The call paths of whatever code is running, as calls are entered and left.
#pragma once

#include "core/analysis/stage_analysis.h"

#include <map>

namespace passlens {

class CallStack {
public:
    /// It starts in the function of the path `start` or, without one, in an entry point.
    explicit CallStack(const StageAnalysis& stage, Index start = kNone);

    void enter(Index call);
    /// Another entry point starts. If it is under way already, its frames have no paths.
    void enterShader(bool isRecursive);
    void leave();
    /// The calls that are under way.
    [[nodiscard]] std::size_t depth() const { return callers_.size() - 1; }

    /// The call path of a frame of the function that is running, or kNone.
    Index pathOf(Index frame);
    /// The same at every stage, for this line as reached by these calls.
    Hash placeOf(Index instruction, const Position& at);

private:
    const StageAnalysis& stage_;
    std::map<std::array<Index, 3>, Index> paths_;                  // By parent, call and frame.
    std::vector<std::pair<Index, Index>> callers_{{kNone, kNone}}; // The parent and call of each activation.
    std::pair<Index, Index> lastPath_{kNone, kNone};               // A frame and its path.
};

} // namespace passlens
