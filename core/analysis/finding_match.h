// Which findings of two runs are the same fault, whatever has moved its lines or renamed its pass.
#pragma once

#include "core/model/finding.h"

namespace passlens {

/// For each of `later`, the one of `earlier` that it is, or kNone. None is used twice.
std::vector<Index> matchFindings(const std::vector<Finding>& earlier, const std::vector<Finding>& later);
/// Equal for findings that could be matched, and the same on every system.
std::string fingerprintOf(const Finding& finding);

} // namespace passlens
