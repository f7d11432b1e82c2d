// What a run did, in terms that are the same at every stage: the lines that it visited, and what its variables held.
#pragma once

#include "core/debugger/watched_run.h"

namespace passlens {

using stepper::DisplayedValue;
using stepper::Time;

/// A stretch in which one call of a function stays on one line, its callees' time included.
struct Visit {
    Hash place = 0;
    Index path = kNone;
    Index instruction = kNone;
    Time begin = 0;
    Time end = INT32_MAX; ///< When that call is next on another line.
};

struct Change {
    Time time = 0;
    DisplayedValue shown;
};

/// Of one scalar, in order of time.
using Timeline = std::vector<Change>;

/// The first change that is still in force at `time`; the end if there has been none.
Timeline::const_iterator changeAt(const Timeline& timeline, Time time);

/// One instruction's turn. Unrolled copies of an instruction share a key.
struct Execution {
    Hash key = 0;
    Index visit = kNone;
    std::optional<stepper::Number> result;
    bool isConvergent = false; ///< Its result depends on which lanes are active.
};

/// These name a variable's timelines. The first is for a global that has storage of its own.
Hash idOfGlobal(std::string_view name);
Hash idOf(const StageAnalysis& stage, Index instance, Index path);
/// The instances of globals that have been made local.
std::vector<Index> globalInstancesOf(const StageAnalysis& stage);

struct History {
    /// Of a larger variable, only the first so many scalars are followed.
    static constexpr std::size_t kMostScalars = 256;

    History(const stepper::Runnable& runnable, const stepper::Inputs& inputs, std::uint32_t jitter = 0);

    std::vector<Visit> visits;
    std::vector<Execution> executions;                         ///< By key, then by time.
    std::unordered_map<Hash, std::vector<Timeline>> timelines; ///< By the id of a variable.
    stepper::Ending ending;
    stepper::Outputs outputs;
    std::vector<stepper::NamedNumber> inputsRead;
    Hash atomics = 0; ///< Of what each atomic of the workgroup found.
};

} // namespace passlens
