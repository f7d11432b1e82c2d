// Which instruction of one snapshot is which instruction of another.
//
// Only structure counts: what an instruction does, what it uses, where in the source it claims to be and what stands
// around it. Ids do not, so renumbering changes nothing, and formats without stable ids work alike.
#pragma once

#include "core/analysis/source_keys.h"

namespace passlens {

/// A surviving instruction uses something else where it used a value that has no match.
struct Replacement {
    Index value = kNone;   ///< Before.
    Index standIn = kNone; ///< After, as the user is. It may be `kModuleValue`.
    Index user = kNone;
};

struct Matching {
    std::vector<Index> functionAfter; ///< For each function before. Here and below, kNone where there is no match.
    std::vector<Index> functionBefore;
    std::vector<Index> after; ///< For each instruction before.
    std::vector<Index> before;
    /// For each instruction before: its value is still there, in its match or in whatever its users use instead.
    std::vector<bool> valueSurvives;
    /// For each instruction after: it has a match of the same form, and their operands match too.
    std::vector<bool> sameCode;
    std::vector<Replacement> replacements; ///< By value.
};

Matching match(const Snapshot& before, const SourceKeys& beforeKeys, const Snapshot& after,
               const SourceKeys& afterKeys);

/// For two formats, which share no instruction: by place in the source alone. It is for showing, and proves nothing.
Matching matchBySource(const Snapshot& before, const SourceKeys& beforeKeys, const Snapshot& after,
                       const SourceKeys& afterKeys);

} // namespace passlens
