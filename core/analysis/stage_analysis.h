// Everything derived from one snapshot, and its ties to the stage before. Immutable, so any thread may read it.
#pragma once

#include "core/analysis/instruction_text.h"
#include "core/analysis/stage_source.h"
#include "core/analysis/variable_locations.h"

#include <algorithm>
#include <memory>
#include <optional>

namespace passlens {

class StageAnalysis {
public:
    /// `previous` is null for stage 0, and need not outlive this.
    StageAnalysis(std::shared_ptr<const Snapshot> analysed, const StageAnalysis* previous,
                  Identity identity = Identity::Exact);

    const std::shared_ptr<const Snapshot> shared;
    const Snapshot& snapshot;
    const SourceKeys keys;
    const Fingerprint fingerprint;
    const Matching matching; ///< With the previous stage; empty at stage 0.
    const StageSource source;
    const ControlFlow flow;
    const Frames frames;
    const CallTree calls;
    const VariableLocations variables;
    const InstructionText texts;
    const std::vector<Position> linesWithCode; ///< Each once, without a column.

    /// The trace-wide name of an instance as reached by one call path.
    [[nodiscard]] Hash instanceId(Index instance, Index path) const;
    /// By the first path that reaches it.
    [[nodiscard]] Hash instanceId(Index instance) const;
    [[nodiscard]] Index findInstance(Hash id) const;
    /// Whether another declaration has the same id, so that the two cannot be told apart across stages.
    [[nodiscard]] bool isAmbiguous(Index instance) const { return ambiguous_[instance]; }
    /// The calls that lead to an inlined frame; empty for any other.
    [[nodiscard]] std::string inlinedAt(Index frame) const;
    /// Whether the variable's scope takes in `run` of the instance's frame.
    [[nodiscard]] bool isKnownIn(const Instance& instance, const CodeRun& run) const;
    /// Whether a debugger can stop in that run, and should know the variable there.
    [[nodiscard]] bool isInScope(const Instance& instance, const CodeRun& run) const {
        return run.at.line != 0 && isKnownIn(instance, run);
    }
    /// Whether it should know it at an instruction of that frame, or of a call that is inlined in it.
    [[nodiscard]] bool isInScope(const Instance& instance, Index instruction) const;

    /// Where a frame sees an instruction: its own location, or that of the call that it is inlined in. Without a scope
    /// if the instruction is not in the frame.
    [[nodiscard]] Location locationIn(Index frame, Index instruction) const;

    /// Whether some instruction has this `look`. Not for stage 0.
    [[nodiscard]] bool hasLook(Hash look) const { return std::ranges::binary_search(looks_, look); }
    /// What an instruction does, with its line and scope: all that its inlined copies share.
    [[nodiscard]] Hash look(Index instruction) const;

    /// A number that an instruction keeps from stage to stage for as long as it survives.
    [[nodiscard]] Index lineage(Index instruction) const { return lineages_[instruction]; }
    [[nodiscard]] Index findLineage(Index lineage) const {
        return lineage < count(instructionOfLineage_) ? instructionOfLineage_[lineage] : kNone;
    }

private:
    void indexInstances();

    std::vector<std::pair<Hash, Index>> instanceOfId_; // Sorted.
    std::vector<bool> ambiguous_;
    std::vector<Hash> looks_; // Sorted.
    std::vector<Index> lineages_;
    std::vector<Index> instructionOfLineage_;
};

} // namespace passlens
