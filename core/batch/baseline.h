// The findings of an earlier run, which are no longer news.
//
// A shader is its path and its permutation: name, entry point, profile, target, defines and arguments. Paths may have
// moved, but only all together, as when the tree is checked out elsewhere. So one change of leading folders is chosen
// for the whole run, and a shader that it does not map to one of the baseline's is new.
#pragma once

#include "core/batch/baseline_file.h"
#include "core/batch/work_list.h"

#include <map>

namespace passlens::batch {

class Baseline {
public:
    /// `list` is the whole run's, whatever the shard. Throws a `UserError`.
    Baseline(const std::string& path, const WorkList& list);

    /// Marks the findings that it has too, and leaves them out of the groups.
    void applyTo(Trace& trace, Index item) const;
    [[nodiscard]] const AcceptedCauses& accepted() const { return accepted_; }

private:
    using Report = BaselineFile::Shader;
    /// The leading folders of paths now, and what they were in the baseline.
    using Move = std::pair<std::string, std::string>;

    void chooseMove(const WorkList& list);
    [[nodiscard]] const Report* reportFor(const RunInfo& info, Index item) const;

    AcceptedCauses accepted_;
    std::map<std::string, std::vector<Report>> reportsByPath_;
    Move move_;
    std::vector<Index> earlierTwins_; ///< For each item, how many before it have its path, name, entry and profile.
};

} // namespace passlens::batch
