// Whether anything reads a value or a variable. Debug records are not readers.
#pragma once

#include "core/analysis/stage_analysis.h"

namespace passlens {

/// For each instruction: whether its value, or the memory that it reserves, reaches code that has an effect.
std::vector<bool> valuesThatAreRead(const Snapshot& snapshot);

/// Whether the source of a local's function reads this piece of it. False where there is no source to say so.
bool isReadInSource(const StageAnalysis& stage, Index variable, ScalarRange piece);

} // namespace passlens
