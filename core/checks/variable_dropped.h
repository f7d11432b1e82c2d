// What a finding of variable-dropped says, for code that must not read its message.
#pragma once

#include "core/checks/check.h"

namespace passlens {

struct DroppedPieces {
    Index variable = kNone; ///< In the snapshot before the pass.
    std::vector<ScalarRange> ranges;
    bool isComputed = false; ///< The value of one is still computed, and so is no constant.
};

/// `input` is that of the finding's stage.
DroppedPieces droppedPieces(const CheckInput& input, const Finding& finding);

} // namespace passlens
