// The part of `wrong-type` that finds a matrix whose pieces are numbered by columns while its type has them by rows.
#pragma once

#include "core/checks/check.h"

namespace passlens {

Observations findTransposedMatrices(const StageAnalysis& stage);

} // namespace passlens
