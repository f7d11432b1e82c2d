// The findings of an earlier JSON report, which are no longer news.
//
// A shader is its path and its permutation: name, entry point, profile, target, defines and arguments. Paths may have
// moved, but only all together, as when the tree is checked out elsewhere. So one change of leading folders is chosen
// for the whole run, and a shader that it does not map to one of the baseline's is new.
#pragma once

#include "core/batch/work_list.h"

#include <map>

namespace passlens::batch {

class Baseline {
public:
    /// `list` is the whole run's, whatever the shard. Throws a `UserError`.
    Baseline(const std::string& path, const WorkList& list);

    /// Marks the findings that it has too, and leaves them out of the groups.
    void applyTo(Trace& trace, Index item) const;

private:
    struct Report {
        RunInfo info;
        bool isReadable = false;
        Index checksRevision = 1; ///< The first records no target, defines or arguments.
        std::vector<Finding> findings;
    };
    /// The leading folders of paths now, and what they were in the baseline.
    using Move = std::pair<std::string, std::string>;

    void read(const std::string& path);
    void chooseMove(const WorkList& list);
    [[nodiscard]] const Report* reportFor(const RunInfo& info, Index item) const;

    std::map<std::string, std::vector<Report>> reportsByPath_;
    Move move_;
    std::vector<Index> earlierTwins_; ///< For each item, how many before it have its path, name, entry and profile.
};

} // namespace passlens::batch
