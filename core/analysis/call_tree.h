// Every path of calls from an entry point, whether the calls have been inlined yet or not.
//
// A path has the same id before and after inlining. That is what lets one variable instance be followed from a
// function that is called twice to its two inlined copies.
#pragma once

#include "core/analysis/frames.h"
#include "core/analysis/matching.h"

#include <unordered_map>

namespace passlens {

struct CallPath {
    Hash id = 0;
    Hash shape = 0; ///< Like `id`, but two calls on one line share it, and the calls' scopes count.
    Index frame = kNone;
    Index parent = kNone;
    Index call = kNone; ///< The call instruction, while it has not been inlined.
    std::uint32_t callLine = 0;
    bool reachable = true; ///< From an entry point.
};

class CallTree {
public:
    static constexpr Index kMostPaths = 500'000;

    /// What the stage before knew. With it, the second of two calls on a line stays the second when the first dies.
    struct Earlier {
        const CallTree& tree;
        const Frames& frames;
        const Matching& matching;
    };

    CallTree(const Snapshot& snapshot, const SourceKeys& keys, const Frames& frames, const Earlier* earlier);

    /// A path comes after its parent.
    [[nodiscard]] const std::vector<CallPath>& paths() const { return paths_; }
    /// Never empty.
    [[nodiscard]] const std::vector<Index>& pathsOf(Index frame) const { return pathsOfFrame_[frame]; }
    /// Empty, unless the module is past a limit and some calls were not followed.
    [[nodiscard]] const std::string& limitReached() const { return limitReached_; }
    [[nodiscard]] bool complete() const { return limitReached_.empty(); }

private:
    friend class CallTreeBuilder;

    std::vector<CallPath> paths_;
    std::string limitReached_;
    std::vector<std::vector<Index>> pathsOfFrame_;
    // A call's place among the equal-looking ones, where it is not 0.
    std::unordered_map<Index, Index> ordinalOfFrame_;
    std::unordered_map<Index, Index> ordinalOfCall_;
};

/// "main line 25 > shade line 12". Generated frames are left out.
std::string describePath(const Snapshot& snapshot, const Frames& frames, const CallTree& tree, Index path);

} // namespace passlens
