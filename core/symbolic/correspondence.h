// One function of an optimised module beside its unoptimised self: which values are the same, and where in the
// unoptimised code each of its instructions stands.
#pragma once

#include "core/symbolic/symbolic_run.h"
#include "core/symbolic/value_numbers.h"

namespace passlens::symbolic {

/// A stage, with what a symbolic run needs of it.
struct Program {
    explicit Program(stepper::Runnable lowered)
        : runnable(std::move(lowered)), loops(runnable.stage->snapshot, runnable.stage->flow) {}

    const stepper::Runnable runnable;
    const Loops loops;
};

class Correspondence {
public:
    struct Start {
        Index function = kNone;
        Index path = kNone;
    };
    /// One scalar of one of the later run's definitions.
    struct Occurrence {
        Index definition = kNone;
        Index scalar = 0;
    };

    /// `confirmed` has the keys, as in an `Execution`, of the instructions that gave the same results in real runs of
    /// both stages. They tie the two together again after a rewrite that numbering cannot see through.
    Correspondence(const Program& earlierProgram, Start earlierStart, const Program& laterProgram, Start laterStart,
                   const std::unordered_set<Hash>& confirmed);

    std::unique_ptr<SymbolicRun> earlier;
    std::unique_ptr<SymbolicRun> later;
    std::unique_ptr<ValueNumbers> numbers;
    /// For each of the later points, the earlier ones that it may be. Several only if nothing tells them apart.
    std::vector<std::vector<Index>> originals;

    /// Whether the later value is the earlier one, or is what an optimiser has rewritten that to.
    [[nodiscard]] bool isSame(Value earlierValue, Value laterValue) const;
    /// Whether it is one, or comes from such by at most so many additions and multiplications in a row.
    [[nodiscard]] bool isMadeOfEarlierValues(Value laterValue, int depth) const;
    /// Where the later run may compute an earlier value, in the order of the run. `isSame` has the last word.
    [[nodiscard]] std::span<const Occurrence> occurrencesOf(Value earlierValue) const;
    /// Whether the later run's definition has been computed, and is still current, just before the instruction.
    [[nodiscard]] bool isAvailable(const Definition& definition, Index instruction) const;

private:
    void indexValues();
    [[nodiscard]] std::unordered_map<Value, Value> assumptionsFrom(const std::unordered_set<Hash>& confirmed) const;
    [[nodiscard]] bool hasSameInputs(Value earlierValue, Value laterValue,
                                     const std::unordered_map<Value, Value>& assumed) const;
    using PointsByPlace = std::unordered_map<Hash, std::vector<Index>>;
    void matchByOutcome(const PointsByPlace& ofPlace);
    void matchPoints();
    [[nodiscard]] std::vector<Index> narrowed(std::vector<Index> candidates, const ProgramPoint& point) const;

    const Loops& laterLoops_;
    std::array<std::unordered_set<Hash>, 2> exactNumbers_; // Of the earlier definitions, and of the later.
    std::unordered_set<Hash> earlierAlgebraicNumbers_;
    std::unordered_map<Hash, std::vector<Occurrence>> occurrences_; // By algebraic number.
};

} // namespace passlens::symbolic
