// When RenderDoc's debugger of SPIR-V forgets a value.
//
// It keeps one up to its last use, or to the last instruction of a scope that has a record of it, by their order in the
// module. Once it has run any later instruction, the value is gone until it is computed again. The blocks inside a
// scope do not count for it, so the parameters of an inlined function are gone while its body runs.
#pragma once

#include "core/model/snapshot.h"

namespace passlens::stepper {

class ValueLifetimes {
public:
    explicit ValueLifetimes(const Snapshot& snapshot);

    /// Keeps a value, which is an instruction, up to this one at least.
    void extend(Index value, Index instruction);
    /// Is told of each instruction once it has run.
    void observe(Index instruction);
    [[nodiscard]] bool isForgotten(Index value) const;

private:
    struct Run {
        std::int64_t time = 0;
        Index instruction = kNone;
    };

    const Snapshot& snapshot_;
    std::vector<Index> ends_;
    std::vector<std::int64_t> computedAt_;
    std::vector<std::vector<Run>> furthest_; // For each function, the runs that no later one has gone beyond.
    std::int64_t time_ = 0;
};

} // namespace passlens::stepper
