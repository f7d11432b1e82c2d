// Where each record with a wrong scope, and each instruction that has lost its location, belonged, according to the
// stages before.
#pragma once

#include "core/analysis/stage_analysis.h"

#include <map>

namespace passlens::convert {

/// A declaration's place, in terms that hold at later stages.
struct Home {
    struct Call {
        Hash path = 0;  ///< Of the frame that it opens.
        Hash scope = 0; ///< The caller's.
        Position at;
    };
    Hash scope = 0;
    Hash file = 0;
    Location location;       ///< Only its lines and columns.
    std::vector<Call> calls; ///< Outermost first.
    Hash path = 0;
};

/// Whether the record of a local has no scope, or that of another function.
bool hasWrongScope(const Snapshot& snapshot, const Record& record);
/// The record's place among the equal ones that stand together with it, and their number.
std::pair<Index, Index> placeAmongEquals(const Snapshot& snapshot, const Record& record);

class RecordHistory {
public:
    /// Each stage in turn, and last the one to repair. Unless it `followsByPass`, it comes from another compile, whose
    /// lines are as good as those before.
    void add(const std::shared_ptr<const StageAnalysis>& stage, bool followsByPass = true);

    [[nodiscard]] const StageAnalysis& last() const { return *last_; }
    [[nodiscard]] Index stages() const { return stages_; }
    /// For an instruction of the last stage; null if the stages do not say.
    [[nodiscard]] const Home* homeOf(Index instruction) const;
    /// Whether a pass made this instruction of the last stage.
    [[nodiscard]] bool isMadeByPass(Index instruction) const {
        return last_->lineage(instruction) >= firstInstructions_;
    }

private:
    Index stages_ = 0;
    Index firstInstructions_ = 0;
    std::shared_ptr<const StageAnalysis> last_;
    std::map<Index, Home> homeOfLineage_;
};

} // namespace passlens::convert
