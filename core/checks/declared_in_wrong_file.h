// What the checks on positions share, so that a cause is reported in place of its symptoms.
#pragma once

#include "core/analysis/stage_analysis.h"

namespace passlens {

/// The file that declares the member at its stated line, if that is certainly not the stated file. Otherwise kNone.
Index fileThatDeclares(const StageAnalysis& stage, const Type& type, const Member& member);
/// Whether some position lies beyond embedded text, whichever check reports it.
bool hasPositionOutsideSource(const StageAnalysis& stage);

} // namespace passlens
