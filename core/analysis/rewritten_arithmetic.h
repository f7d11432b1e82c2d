// Whether a pass has regrouped arithmetic so that a value in the middle of it is no longer computed.
//
// The problem. When `a * k + b * k` becomes `(a + b) * k`, the sum is matched with the new sum, and `a` stands where
// `a * k` stood. To the matching that looks as if the product had been replaced by an equal value.
//
// The approach. A value's inputs are what is left when its sums, products and quotients are followed to their ends. An
// equal value cannot have another input, and cannot lack one that could not cancel. Where an input has itself been
// removed or replaced, nothing is concluded. Nor can `x` stand for `x + 8`, though the inputs are the same.
#pragma once

#include "core/analysis/stage_analysis.h"

namespace passlens {

/// `value` is an instruction of `before`, and `isReadNow` is `valuesThatAreRead` of the stage after it. True only if
/// everything that seems to stand for the value there plainly computes something else.
bool isRewrittenAway(const StageAnalysis& before, const StageAnalysis& now, const std::vector<bool>& isReadNow,
                     Index value);

} // namespace passlens
